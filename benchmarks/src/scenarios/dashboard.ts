import { once } from 'node:events'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Calls, TaskView } from '../../../packages/ui/src/protocol.js'
import { quantile } from '../report/statistics.js'
import { startCommand, type MemoryKind } from '../trial/command.js'
import type { Trial } from '../trial/trial.js'
import { fill, LETTERS } from './dead-letters.js'
import { differenceFrom, ratioTo, type Measure, type Scenario } from './scenario.js'

const POLL_MS = 50

/** It matches every letter, and only in its payload. */
const search = { field: 'payload', text: 'mmm' } as const

interface Visit {
  readonly rate: number
  readonly redriveRate: number
  readonly p99Ms: number
  readonly peakMb: number
}

/** Makes the page's calls to search the letters and, unless memory is `live`, to redrive them all. */
async function visit(trial: Trial, letters: number, memory: MemoryKind): Promise<Visit> {
  const child = startCommand(trial, ['ui', '--port', '0', '--allow-changes', '--json'], memory)
  const peak = text(child.stdio[3] as Readable)
  const [firstLine] = (await once(child.stdout as Readable, 'data')) as [Buffer]
  const [origin, token] = (JSON.parse(String(firstLine)) as { url: string }).url.split('/#token=')
  const answersMs: number[] = []

  async function call<Name extends keyof Calls>(name: Name, request: Calls[Name][0]): Promise<Calls[Name][1]> {
    const began = performance.now()
    const options = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(request) }
    const answer = await (await fetch(`${origin}/api/${name}`, options)).text()
    answersMs.push(performance.now() - began)
    return JSON.parse(answer) as Calls[Name][1]
  }

  const subscription = (await call('overview', {})).subscriptions[0]?.id ?? ''
  async function rateOf(started: Promise<TaskView>): Promise<number> {
    const began = performance.now()
    let task = await started
    while (task.state === 'running') {
      await sleep(POLL_MS)
      task = (await call('state', { subscription, search })).task ?? task
    }
    if (task.state !== 'done' || task.count < letters) throw new Error(`Of ${letters} letters: ${JSON.stringify(task)}`)
    return (1000 * task.count) / (performance.now() - began)
  }

  const rate = await rateOf(call('read', { subscription, search }))
  const { listing = '' } = await call('state', { subscription, search })
  const { count } = await call('summary', { listing })
  const redriveRate = memory === 'live' ? 0 : await rateOf(call('change', { listing, action: 'redrive', count }))
  child.kill('SIGINT')
  return { rate, redriveRate, p99Ms: quantile(answersMs, 0.99), peakMb: Number(await peak) }
}

function measure(share: number): Measure {
  return async (trial) => {
    const letters = Math.ceil(LETTERS * share * trial.scale)
    await fill(trial, letters)
    const live = await visit(trial, letters, 'live')
    return { ...(await visit(trial, letters, 'resident')), liveMb: live.peakMb }
  }
}

const own = { of: 'waybill', withCpu: false }

export const dashboard: Scenario = {
  name: 'dashboard',
  title: 'The dashboard with 100,000 dead letters',
  rounds: 1,
  limitMinutes: 20,
  contestants: { waybill: measure(1), tenth: measure(0.1) },
  rows: () => [
    { id: 'search', title: 'Letters searched', metric: 'rate', ...own },
    { id: 'redrive', title: 'Letters redriven', metric: 'redriveRate', ...own },
    { id: 'p99', title: 'p99 of its answers meanwhile', metric: 'p99Ms', ...own },
    { id: 'peak', title: 'Peak memory against a tenth', metric: 'peakMb', ...own, against: ratioTo('tenth') },
    { id: 'live', title: 'Live memory against the same', metric: 'liveMb', ...own, against: differenceFrom('tenth') },
  ],
}
