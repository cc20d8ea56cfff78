import { waybill } from '@waybill/cli/fixture'
import { expect, it } from 'vitest'
import { command, createBus, PermanentError, transportFromUrl } from 'waybill'
import { z } from 'zod'
import { silentLogger } from '../support/connection.js'
import { reports, stoppedAfterTest } from '../support/fixture.js'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { BrokerNamespace } from './topology-rig.js'

const Post = command('post', {
  schema: z.object({ entry: z.string(), cents: z.int() }),
  id: ({ entry }) => entry,
  orderBy: () => 'account',
  partitions: 1,
})

// These two drop a send whose id they have seen lately.
for (const broker of ['nats', 'sqs'] as const) {
  const urls = await need(broker)
  if (!urls) continue

  it(`on ${broker}, a corrected letter that is sent anew is no success, and its repair runs`, async () => {
    const resources = new BrokerNamespace(await transportFromUrl(urls[broker]), ['bank'])
    const { namespace, transport } = resources
    resources.uses(Post)
    const booked: string[] = []
    function bank() {
      const bus = createBus({ service: 'bank', namespace, transport, logger: silentLogger })
      bus.handle(Post, { delivery: 'at-least-once' }, ({ cents }, { id }) => {
        if (cents < 0) throw new PermanentError('negative')
        booked.push(`${id} ${cents}`)
      })
      return bus
    }
    const run = (args: string, stdin?: string) => waybill(args.split(' '), { app: { default: bank() }, stdin })
    const worker = stoppedAfterTest(bank())
    const dead = reports('dead-lettered', worker)
    await worker.start()
    await worker.send(Post, { entry: 'e1', cents: -5 })
    await untilCount('dead letters', dead, 1)

    const corrected = (await run('dlq show post --id e1 --raw')).stdout.replace('-5', '5')
    // The exit code keeps `waybill send && waybill dlq purge` from deleting the only copy.
    const { code, stdout, stderr } = await run('send post --file - --json', corrected)
    const doubt = broker === 'nats' ? { duplicates: 1, unconfirmed: 0 } : { duplicates: 0, unconfirmed: 1 }
    expect([code, JSON.parse(stdout), stderr]).toMatchObject([1, doubt, expect.stringContaining('--repair')])

    // The next entry of the key shows that the broker did drop it.
    const rerun = await run('send post --file - --allow-duplicates', `${corrected}\n{"entry":"e2","cents":7}`)
    expect(rerun.code, rerun.stderr).toBe(0)
    await untilCount('entries', booked, 1)
    expect(booked).toEqual(['e2 7'])

    const repair = await run('dlq redrive post --id e1 --repair -', corrected)
    expect(repair.code, repair.stderr).toBe(0)
    await untilCount('entries', booked, 2)
    expect(booked).toEqual(['e2 7', 'e1 5'])
    expect(await run('dlq list post')).toMatchObject({ code: 0, stdout: '' })
  })
}
