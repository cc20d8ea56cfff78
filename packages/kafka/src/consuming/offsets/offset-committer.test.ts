import { setImmediate } from 'node:timers/promises'
import { deferred, ignore, systemClock, type Deferred } from '@waybill/core/internal'
import { expect, onTestFinished, test } from 'vitest'
import { Code, DecompressionBudget, errorFor, type CommittedOffset } from '../../client/index.js'
import { Partition } from '../partition.js'
import { UNREAD } from './checkpoint.js'
import { OffsetCommitter } from './offset-committer.js'

/** A committer of one partition, whose requests stay open until the test settles them. */
function setUp() {
  const spec = { topic: 't', partition: 0, ordered: false, delayMs: 0 }
  const partition = new Partition(spec, UNREAD, systemClock, new DecompressionBudget(1))
  const requests: (Deferred<void> & { offset: number | undefined })[] = []
  const reports: unknown[] = []
  const life = new AbortController()
  onTestFinished(() => life.abort())
  const member = {
    commit([first]: readonly CommittedOffset[]) {
      const request = { ...deferred(), offset: first?.offset }
      requests.push(request)
      return request.promise
    },
  }
  const scope = { clock: systemClock, signal: life.signal, report: (error: unknown) => void reports.push(error) }
  const committer = new OffsetCommitter(member, () => [partition], scope)
  const stored: number[] = []
  const finish = (offset: number) => {
    partition.tracker.finish(offset, offset + 1)
    committer.commitSoon().then(() => stored.push(offset), ignore)
  }
  async function request(count: number) {
    await expect.poll(() => requests.length, { timeout: 10_000, interval: 5 }).toBe(count)
    return requests[count - 1] ?? expect.unreachable()
  }
  return { committer, tracker: partition.tracker, life, reports, stored, finish, request }
}

test('an offset that is finished during a commit is confirmed only by the next', async () => {
  const { tracker, stored, finish, request } = setUp()
  finish(0)
  const first = await request(1)
  finish(1)
  finish(2)
  first.resolve()
  const second = await request(2)
  expect([first.offset, second.offset, stored, tracker.storedOffset]).toEqual([1, 3, [0], 1])
  second.resolve()
  await setImmediate()
  expect([stored, tracker.storedOffset]).toEqual([[0, 1, 2], 3])
})

test('a failed commit confirms nothing and is repeated, and a rebalance is not reported as a failure', async () => {
  const { reports, stored, finish, request } = setUp()
  const failure = new Error('no answer')
  finish(0)
  for (const [index, error] of [errorFor(Code.REBALANCE_IN_PROGRESS, 'a group'), failure].entries()) {
    const { reject } = await request(index + 1)
    reject(error)
  }
  const last = await request(3)
  expect([last.offset, stored, reports]).toEqual([1, [], [failure]])
  last.resolve()
  await setImmediate()
  expect([stored, reports]).toEqual([[0], [failure, undefined]])
})

test('once the consumer has ended a commit rejects, also with nothing to send', async () => {
  const { committer, life } = setUp()
  life.abort(new Error('ended'))
  await expect(committer.commitNow()).rejects.toThrow('ended')
})
