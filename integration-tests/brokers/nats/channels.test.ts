import { headers } from 'nats'
import { describe, expect, test } from 'vitest'
import { channel } from 'waybill'
import { natsSubject } from 'waybill/nats'
import { z } from 'zod'
import { need } from '../../support/servers.js'
import { eventually, lettersIn, useRig } from './rig.js'

const url = (await need('nats'))?.nats ?? ''
const schema = z.object({ n: z.int() })
const delivery = 'at-least-once'

describe.runIf(url)('a channel', () => {
  const rig = useRig(url)

  test.each([{}, { delayMs: 50 }])('drops a repeated id only within a type, sent with %o', async (options) => {
    const Orders = channel('orders', { commands: { pay: { schema }, ship: { schema } } })
    const seen: string[] = []
    const bus = await rig.started((bus) =>
      bus.handle(
        Orders,
        { delivery },
        { pay: (_, { id }) => void seen.push(`pay ${id}`), ship: (_, { id }) => void seen.push(`ship ${id}`) },
      ),
    )
    const { pay, ship } = Orders.commands
    const duplicates = []
    for (const type of [pay, ship, pay]) {
      duplicates.push((await bus.send(type, { n: 1 }, { id: 'a', ...options })).duplicate)
    }
    expect(duplicates).toEqual([false, false, true])
    await eventually(() => expect(seen.toSorted()).toEqual(['pay a', 'ship a']))
  })

  describe.each([
    ['ce-type', undefined],
    ['__TypeId__', '__TypeId__'],
  ])('on an existing subject, with its types in %s', (header, typeHeader) => {
    async function legacy() {
      const subject = `${rig.namespace}.orders`
      await rig.manager.streams.add({ name: rig.namespace, subjects: [subject] })
      const events = { placed: { type: 'com.acme.Order$Placed', schema }, paid: { type: 'com.acme.Paid', schema } }
      return { subject, Orders: channel('orders', { existing: natsSubject(subject), typeHeader, events }) }
    }

    test("gives a bare client's messages to their handlers, also after a retry and a redrive", async () => {
      const { subject, Orders } = await legacy()
      const runs = { placed: new Array<number>(), paid: new Array<number>() }
      const failsTwice =
        (seen: number[]) =>
        ({ n }: { n: number }) => {
          if (seen.push(n) <= 2) throw new Error('not yet')
        }
      const bus = await rig.started((bus) =>
        bus.subscribe(
          Orders,
          { delivery, retry: { attempts: 2, delayMs: 20 } },
          { placed: failsTwice(runs.placed), paid: failsTwice(runs.paid) },
        ),
      )
      for (const [n, { type }] of [Orders.events.placed, Orders.events.paid].entries()) {
        const own = headers()
        own.set(header, type)
        await rig.bare.jetstream().publish(subject, JSON.stringify({ n }), { headers: own })
      }
      await eventually(async () => expect(await lettersIn(bus.deadLetters(Orders))).toHaveLength(2))
      expect(await bus.deadLetters(Orders).redrive()).toBe(2)
      await eventually(() => expect(runs).toEqual({ placed: [0, 0, 0], paid: [1, 1, 1] }))
    })

    test('shows a bare client the type of what it sends', async () => {
      const { Orders } = await legacy()
      await (await rig.started()).publish(Orders.events.placed, { n: 1 })
      const stored = await rig.manager.streams.getMessage(rig.namespace, { seq: 1 })
      expect(stored.header.get(header)).toBe('com.acme.Order$Placed')
    })
  })
})
