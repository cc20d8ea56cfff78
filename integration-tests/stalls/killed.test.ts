import { expect, it } from 'vitest'
import { need } from '../support/servers.js'
import { lettersOf, range } from '../stores/scene.js'
import { CONTRACTS } from './contracts.js'
import { Deployment } from './deployment.js'

for (const broker of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await need(broker)
  if (urls === undefined) continue
  it.concurrent(
    `${broker}: after three kills from outside, healthy jobs run side by side and hold up no other contract`,
    { timeout: 300_000 },
    async ({ onTestFinished }) => {
      const deployment = await Deployment.create({
        url: urls[broker],
        contracts: ['unordered', 'unrelated'],
        leaseMs: 5000,
      })
      onTestFinished(() => deployment.destroy())
      const { sender } = deployment
      const jobs = range(10).map((n) => `job${n}`)
      await Promise.all(jobs.map((id) => sender.send(CONTRACTS.unordered, { key: id, steps: ['hold'] }, { id })))
      const startedIn = async (count: number) => {
        const before = jobs.map((id) => deployment.count('started', id))
        const worker = await deployment.addWorker()
        const started = () => jobs.filter((id, n) => deployment.count('started', id) !== before[n])
        await deployment.until(`${count} jobs to run at once`, () => started().length >= count)
        return worker
      }
      // A lease that a busy machine loses can make the jobs suspects one kill sooner.
      for (const running of [10, 10, 5]) {
        await startedIn(running)
        await deployment.kill()
      }

      const worker = await startedIn(5)
      await sender.send(CONTRACTS.unrelated, { key: 'other', steps: [] }, { id: 'other' })
      await deployment.until('the unrelated message', () => deployment.count('processed', 'other') > 0)
      worker.send('go on')
      await deployment.until('all jobs', () => jobs.every((id) => deployment.count('processed', id) > 0))
      expect(await lettersOf(sender, CONTRACTS.unordered)).toEqual([])
    },
  )
}
