import { randomBytes } from 'node:crypto'
import { ignore } from '@waybill/core/internal'
import { describe, expect, test } from 'vitest'
import { command, event, PermanentError } from 'waybill'
import { natsSubject } from 'waybill/nats'
import { z } from 'zod'
import { need } from '../../support/servers.js'
import { eventually, lettersIn, proxyTo, publishRaw, range, useRig } from './rig.js'

const MAX_PAYLOAD = 1024 * 1024
const url = (await need('nats'))?.nats ?? ''
const schema = z.object({ n: z.int(), key: z.string().default('k'), pad: z.string().optional() })
const Pay = command('pay', { schema })
const Post = command('post', { schema, orderBy: ({ key }) => key, partitions: 8 })
const delivery = 'at-least-once'

describe.runIf(url)('foreign messages', () => {
  const rig = useRig(url)

  test('are handled whatever their headers', async () => {
    const handled: number[] = []
    await rig.started((bus) => bus.handle(Pay, { delivery }, ({ n }) => void handled.push(n)))
    const odd = ['\r\nbad name: 1', '\r\nnäme: 1', '\r\nno colon', '\r\nnote: a\nb', ' 408 Request Timeout', '\r\n: 1']
    for (const [n, headers] of odd.entries()) {
      await publishRaw(url, `waybill.${rig.streamOf(Pay)}.unordered`, headers, JSON.stringify({ n }))
    }
    await eventually(() => expect(handled.toSorted()).toEqual(range(odd.length)))
  })

  const INVALID = '\r\nce-specversion: 1.0\r\nce-id: order-1\r\nbad name: 1\r\ntenant: acme'

  test.each([
    [Pay, 'unordered'],
    [Post, '8.0'],
  ])(
    'keep their id and their valid headers beside a header that the client refuses (%#)',
    async (contract, subject) => {
      const seen: unknown[] = []
      await rig.started((bus) =>
        bus.handle(contract, { delivery }, (_, { id, headers }) => void seen.push({ id, headers })),
      )
      await publishRaw(url, `waybill.${rig.streamOf(contract)}.${subject}`, INVALID, '{"n":1}')
      await eventually(() => expect(seen).toEqual([{ id: 'order-1', headers: { tenant: 'acme' } }]))
    },
  )

  test('with such a header do not stop their partition if they cannot be read again', async (context) => {
    const proxy = await proxyTo(context, url, {
      toServer: (text) => text.replaceAll(`$JS.API.STREAM.MSG.GET.${rig.streamOf(Post)} `, 'VOID '),
    })
    const seen: unknown[] = []
    await rig.started(
      (bus) => bus.handle(Post, { delivery }, ({ n }, { headers }) => void seen.push([n, headers])),
      proxy.url,
    )
    await publishRaw(url, `waybill.${rig.streamOf(Post)}.8.0`, INVALID, '{"n":1}')
    await publishRaw(url, `waybill.${rig.streamOf(Post)}.8.0`, '\r\ntenant: acme', '{"n":2}')
    await eventually(() =>
      expect(seen).toEqual([
        [1, {}],
        [2, { tenant: 'acme' }],
      ]),
    )
  })

  test.each([
    ['such a header', INVALID],
    [
      'more headers than the client could parse in minutes',
      range(100_000)
        .map((n) => `\r\n${n}:`)
        .join(''),
    ],
  ])('with %s are handled if they are transient, and so are those that follow', async (_, headers) => {
    const Seen = event('seen', { schema, durability: 'transient' })
    const handled: number[] = []
    const bus = await rig.started((bus) =>
      bus.subscribe(Seen, { delivery: 'at-most-once' }, ({ n }) => void handled.push(n)),
    )
    await publishRaw(url, `waybill.${rig.streamOf(Seen)}.unordered`, headers, '{"n":1}')
    await bus.publish(Seen, { n: 2 })
    await eventually(() => expect(handled).toEqual([1, 2]))
  })

  test('that answer a send with such a header do not stop the connection', async (context) => {
    const subject = `${rig.namespace}.pay`
    await rig.manager.streams.add({ name: rig.namespace, subjects: [subject] })
    // The proxy makes the stream's first answer one that another subscriber could have sent.
    const head = `NATS/1.0${INVALID}\r\n\r\n`
    let replaced = 0
    const proxy = await proxyTo(context, url, {
      toClient: (text) =>
        text.replace(/MSG (\S+ \d+) \d+\r\n{"stream":[^}]*}/, (whole, address: string) =>
          replaced++ > 0 ? whole : `HMSG ${address} ${head.length} ${head.length}\r\n${head}`,
        ),
    })
    const bus = await rig.started(ignore, proxy.url)
    const socket = [...proxy.sockets].at(-1)
    await bus.publish(event('paid', { schema, existing: natsSubject(subject) }), { n: 1 })
    expect([replaced, socket?.destroyed]).toEqual([2, false])
  })

  test('keep their content type through a retry, a dead letter and a redrive', async () => {
    const types: unknown[] = []
    for (const suffix of ['wait.*', 'dead']) {
      rig.bare.subscribe(`waybill.${rig.streamOf(Pay)}.${suffix}`, {
        callback: (_, { headers }) => void types.push(headers?.get('ce-datacontenttype')),
      })
    }
    await rig.bare.flush()
    let runs = 0
    const bus = await rig.started((bus) =>
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 20 } }, () => {
        if (++runs <= 2) throw new Error('no')
      }),
    )
    await publishRaw(url, `waybill.${rig.streamOf(Pay)}.unordered`, '\r\nContent-Type: application/pay+json', '{"n":1}')
    await eventually(async () => expect(await bus.deadLetters(Pay).redrive()).toBe(1))
    await eventually(() => expect(runs).toBe(3))
    // The bare client has its own connection, so it can see the redriven message after the handler has.
    await eventually(() => expect(types.length).toBeGreaterThanOrEqual(3))
    expect(new Set(types)).toEqual(new Set(['application/pay+json']))
  })

  const pad = randomBytes(MAX_PAYLOAD).toString('base64')
  test.each([
    ['the whole max_payload', '', JSON.stringify({ n: 1, pad: pad.slice(0, MAX_PAYLOAD - 28) })],
    ['the largest headers', `\r\nnote: ${'é'.repeat(30_000)}`, '{"n":1}'],
  ])('that take %s are retried, dead-lettered and redriven', async (_, headers, body) => {
    const attempts: number[] = []
    const bus = await rig.started((bus) =>
      bus.handle(Pay, { delivery, retry: { attempts: 2, delayMs: 20 } }, (_, { attempt }) => {
        if (attempts.push(attempt) <= 2) throw new Error('no')
      }),
    )
    await publishRaw(url, `waybill.${rig.streamOf(Pay)}.unordered`, headers, body)
    await eventually(async () => expect(await lettersIn(bus.deadLetters(Pay))).toHaveLength(1))
    const [letter] = await lettersIn(bus.deadLetters(Pay))
    expect(Buffer.from(letter?.body ?? []).equals(Buffer.from(body))).toBe(true)
    expect(await bus.deadLetters(Pay).redrive()).toBe(1)
    await eventually(() => expect(attempts).toEqual([1, 2, 1]))
    expect((await rig.manager.streams.info(`${rig.streamOf(Pay)}_dead`)).state.messages).toBe(0)
  })

  test.each([
    [Pay, 'unordered'],
    [Post, '8.0'],
  ])('that cannot be redriven hold back no other dead letter (%#)', async (contract, subject) => {
    let broken = true
    let acknowledged = 0
    const handled: number[] = []
    const bus = await rig.started((bus) => {
      bus.on('acknowledged', () => acknowledged++)
      bus.handle(contract, { delivery }, ({ n }) => {
        if (broken) throw new PermanentError('no')
        handled.push(n)
      })
    })
    await rig.bare.request(`waybill.${rig.streamOf(contract)}.${subject}`, randomBytes(MAX_PAYLOAD), {
      timeout: 30_000,
    })
    await eventually(() => expect(acknowledged).toBe(1))
    const letters = bus.deadLetters(contract)
    const [stuck] = await lettersIn(letters)
    await Promise.all(range(40).map((n) => bus.send(contract, { n })))
    await eventually(() => expect(acknowledged).toBe(41))
    broken = false
    const error: unknown = await letters.redrive().catch((reason: unknown) => reason)
    expect((await lettersIn(letters)).map(({ ref }) => ref)).toEqual([stuck?.ref])
    expect(error).toMatchObject({ code: 'BROKER_ERROR' })
    expect(String(error)).toContain(stuck?.ref)
    await eventually(() => expect(handled.toSorted((a, b) => a - b)).toEqual(range(40)))
  })

  test('that cannot be redriven keep back the later dead letters of their own key alone', async () => {
    const bus = await rig.started((bus) =>
      bus.handle(Post, { delivery }, () => {
        throw new PermanentError('no')
      }),
    )
    await bus.send(Post, { n: 0, pad: 'x'.repeat(10_000) }, { id: 'large' })
    await bus.send(Post, { n: 1 }, { id: 'behind' })
    await bus.send(Post, { n: 2, key: 'other' }, { id: 'other' })
    await eventually(async () => expect(await lettersIn(bus.deadLetters(Post))).toHaveLength(3))
    await bus.stop()
    await rig.manager.streams.update(rig.streamOf(Post), { max_msg_size: 5000 })
    const letters = (await rig.started()).deadLetters(Post)
    await expect(letters.redrive()).rejects.toThrow('Redrove 1 and left 2')
    expect((await lettersIn(letters)).map(({ id }) => id)).toEqual(['large', 'behind'])
  })
})
