import { expect, it } from 'vitest'
import { deadLettersOf, range } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { CONTRACTS } from './contracts.js'
import { Workers } from './workers.js'

for (const broker of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await need(broker)
  if (urls === undefined) continue
  it.concurrent(
    `${broker}: after three kills from outside, healthy jobs run side by side and hold up no other contract`,
    async ({ onTestFinished }) => {
      const workers = await Workers.create({
        url: urls[broker],
        contracts: ['unordered', 'unrelated'],
        leaseMs: 5000,
      })
      onTestFinished(() => workers.destroy())
      const { sender } = workers
      const jobs = range(10).map((n) => `job${n}`)
      await Promise.all(jobs.map((id) => sender.send(CONTRACTS.unordered, { key: id, steps: ['hold'] }, { id })))
      const startedIn = async (count: number) => {
        const before = jobs.map((id) => workers.count('started', id))
        const worker = await workers.addWorker()
        const started = () => jobs.filter((id, n) => workers.count('started', id) !== before[n])
        await workers.until(`${count} jobs to run at once`, () => started().length >= count)
        return worker
      }
      // A lease that a busy machine loses can start poison detection one kill sooner.
      for (const running of [10, 10, 5]) {
        await startedIn(running)
        await workers.kill()
      }

      const worker = await startedIn(5)
      await sender.send(CONTRACTS.unrelated, { key: 'other', steps: [] }, { id: 'other' })
      await workers.until('the unrelated message', () => workers.count('processed', 'other') > 0)
      worker.send('go on')
      await workers.until('all jobs', () => jobs.every((id) => workers.count('processed', id) > 0))
      expect(await deadLettersOf(sender, CONTRACTS.unordered)).toEqual([])
    },
  )
}
