import { channelOf, deferred, ignore } from '@waybill/core/internal'
import { freePort, startServer, type Server } from '@waybill/lab'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { command, event, PermanentError, type Bus } from 'waybill'
import { z } from 'zod'
import { busesOf, eventually, lettersIn, publishRaw, range } from './rig.js'
import { need } from '../../support/servers.js'

const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().default('') })
const Pay = command('pay', { schema })
const Posted = event('posted', { schema, orderBy: ({ key }) => key, partitions: 4 })
const delivery = 'at-least-once'

const hubConfiguration = (leafPort: number) => `
jetstream { domain: hub }
leafnodes { listen: "127.0.0.1:${leafPort}" }
accounts {
  OWNER {
    users: [{ user: owner, password: p }]
    jetstream: enabled
    exports: [{ service: "$JS.API.>", response_type: stream }, { service: "$JS.ACK.>" }, { service: "waybill.>" }]
  }
  GUEST {
    users: [{ user: guest, password: p }]
    imports: [
      { service: { account: OWNER, subject: "$JS.API.>" }, to: "owner.API.>" }
      { service: { account: OWNER, subject: "$JS.ACK.>" } }
      { service: { account: OWNER, subject: "waybill.>" } }
    ]
  }
}`

// The lab enables JetStream on every server, so the leaf's account is one that has none.
const leafConfiguration = (leafPort: number) => `
jetstream { domain: leaf }
accounts { EDGE { users: [{ user: edge, password: p }] } }
leafnodes { remotes: [{ url: "nats://owner:p@127.0.0.1:${leafPort}", account: EDGE }] }`

describe.runIf(await need('nats')).concurrent('JetStream', () => {
  let hub: Server
  let leaf: Server
  beforeAll(async () => {
    const leafPort = await freePort()
    hub = await startServer('nats', { configuration: hubConfiguration(leafPort) })
    leaf = await startServer('nats', { configuration: leafConfiguration(leafPort) })
    await eventually(async () => expect(await leaf.logs()).toContain('JetStream using domains'))
  })
  afterAll(() => Promise.all([leaf.stop(), hub.stop()]))

  describe.each([
    { way: 'behind a leaf node', option: 'domain', value: 'hub', base: () => `nats://edge:p@127.0.0.1:${leaf.port}` },
    {
      way: 'of another account',
      option: 'apiPrefix',
      value: 'owner.API',
      base: () => `nats://guest:p@127.0.0.1:${hub.port}`,
    },
  ])('$way', ({ option, value, base }) => {
    // No test lasts as long as a lease, so nothing passes by a redelivery.
    const url = () => `${base()}?${option}=${value}&leaseMs=600000`

    test('is not found without the option, or with a wrong one, and the error names it', async (context) => {
      const { start } = busesOf(context)
      // The server is silent, so the error takes a timeout.
      await expect(start(`${base()}?requestTimeoutMs=3000`)).rejects.toThrow(new RegExp(`set (the option )?${option}`))
      await expect(start(`${base()}?${option}=other`)).rejects.toThrow(`Check the option ${option}`)
    })

    test('carries acknowledgements, retries, dead letters, redrives and stats', async (context) => {
      const runs: string[] = []
      let fixed = false
      const bus = await busesOf(context).start(url(), (bus) =>
        bus.handle(Pay, { delivery, retry: { delayMs: 50 } }, ({ n }, { attempt }) => {
          runs.push(`${n}.${attempt}`)
          if (n === 1 && attempt === 1) throw new Error('again')
          if (n === 2 && !fixed) throw new PermanentError('no')
        }),
      )
      await Promise.all(range(3).map((n) => bus.send(Pay, { n, pad: 'x'.repeat(n * 450_000) })))
      const settled = (deadLetters: number) =>
        eventually(async () =>
          expect((await bus.stats()).subscriptions).toMatchObject([
            { backlog: 0, inFlight: 0, delayed: 0, deadLetters },
          ]),
        )
      await settled(1)
      expect(await lettersIn(bus.deadLetters(Pay))).toHaveLength(1)
      fixed = true
      await bus.deadLetters(Pay).redrive()
      await eventually(() => expect(runs.toSorted()).toEqual(['0.1', '1.1', '1.2', '2.1', '2.1']))
      await settled(0)
    })

    test('reads a foreign message with a header that the client refuses, for stats and for its handler', async (context) => {
      const { start, namespace } = busesOf(context)
      const ids: string[] = []
      let control: ReturnType<Bus['handle']> | undefined
      const bus = await start(url(), (bus) => {
        control = bus.handle(Pay, { delivery }, (_, { id }) => void ids.push(id))
        control.pause()
      })
      const subject = `waybill.${channelOf(Pay, namespace).name}.unordered`
      await publishRaw(hub.url, subject, '\r\nce-id: order-1\r\nbad name: 1', '{"n":1}', { user: 'owner', pass: 'p' })
      await eventually(async () =>
        expect(await bus.stats()).toMatchObject({ problems: [], subscriptions: [{ backlog: 1 }] }),
      )
      control?.resume()
      await eventually(() => expect(ids).toEqual(['order-1']))
    })

    test('hands ordered partitions over at a stop, and replays them', async (context) => {
      const { start } = busesOf(context)
      const stuck = deferred()
      const first = await start(url(), (bus) =>
        bus.subscribe(Posted, { delivery }, () => {
          stuck.resolve()
          return new Promise(ignore)
        }),
      )
      await Promise.all(range(20).map((n) => first.publish(Posted, { n })))
      await stuck.promise
      const operator = await start(url())
      const rewind = () => operator.rewind(Posted, { group: 'test', to: 'beginning' })
      await expect(rewind()).rejects.toMatchObject({ code: 'GROUP_ACTIVE' })
      await first.stop({ timeoutMs: 0 })
      const readAll = async () => {
        const handled: number[] = []
        const bus = await start(url(), (bus: Bus) =>
          bus.subscribe(Posted, { delivery }, ({ n }) => void handled.push(n)),
        )
        await eventually(() => expect(handled).toEqual(range(20)))
        await bus.stop()
      }
      await readAll()
      await rewind()
      await readAll()
    })
  })
})
