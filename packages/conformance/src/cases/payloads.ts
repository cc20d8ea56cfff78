import { command, event, PermanentError, type CommandContract } from '@waybill/core'
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, collect } from '../data.js'
import { observed } from '../observed.js'
import { untilCount } from '../wait.js'

/** One more than 2^53, which a JavaScript number cannot hold. */
const DIGITS = '9007199254740993'

export const payloadCases: Case[] = [
  {
    id: 'fidelity.dropped-field',
    name: 'a field that the schema drops reaches neither the broker nor a dead letter',
    guarantee: 'fidelity',
    async run(context) {
      const schema = z.object({ userId: z.string(), devices: z.array(z.object({ name: z.string() })) })
      const SignedUp = event('test.signed-up', { schema, partitions: 1 })
      const row = { userId: 'u1', passwordHash: 'secret', devices: [{ name: 'phone', token: 'secret' }] }
      const bodies: Uint8Array[] = []
      const transport = observed(context.transport, { delivering: ({ message }) => bodies.push(message.body) })
      const bus = context.bus('worker', { transport })
      const dead = collectEvents(bus, 'dead-lettered')
      bus.subscribe(SignedUp, AT_LEAST_ONCE, () => Promise.reject(new PermanentError('hopeless')))
      await bus.start()
      await bus.publish(SignedUp, row)
      await untilCount('dead letters', dead, 1)
      const [letter] = await collect(bus.deadLetters(SignedUp).list())
      for (const [place, body] of Object.entries({ 'The broker': bodies[0], 'The dead letter': letter?.body })) {
        const text = Buffer.from(body ?? []).toString()
        assert.deepEqual(JSON.parse(text), { userId: 'u1', devices: [{ name: 'phone' }] }, `${place} has ${text}`)
      }
    },
  },
  {
    id: 'fidelity.generated-default',
    name: 'a default that the schema generates has one value for two groups and a retry',
    guarantee: 'fidelity',
    async run(context) {
      const schema = z.object({ token: z.string().default(() => randomUUID()) })
      const Issued = event('test.issued', { schema, partitions: 1 })
      const tokens: string[] = []
      const bus = context.bus()
      for (const group of ['mail', 'audit']) {
        bus.subscribe(Issued, { ...AT_LEAST_ONCE, group, retry: { delayMs: 10 } }, ({ token }, { attempt }) => {
          tokens.push(token)
          if (group === 'mail' && attempt === 1) throw new Error('once')
        })
      }
      await bus.start()
      await bus.publish(Issued, {})
      await untilCount('runs', tokens, 3)
      const { size } = new Set(tokens)
      assert.equal(size, 1, `The handlers saw ${size} values`)
    },
  },
  {
    id: 'foreign.big-integer',
    name: 'a foreign integer beyond 2^53 keeps its digits as a string, and is never rounded to a number',
    guarantee: 'foreign',
    async run(context) {
      const contractOf = (name: string, account: z.ZodType): CommandContract<unknown, { account: unknown }> =>
        command(`test.${name}`, { schema: z.object({ account }), partitions: 1 })
      const AsString = contractOf('string', z.coerce.string())
      const asNumbers = [contractOf('number', z.number()), contractOf('coerced', z.coerce.number())]
      const body = `{"account":${DIGITS}}`
      const accounts: unknown[] = []
      const bus = context.bus()
      const acknowledged = collectEvents(bus, 'acknowledged')
      for (const contract of [AsString, ...asNumbers])
        bus.handle(contract, AT_LEAST_ONCE, ({ account }) => accounts.push(account))
      await bus.start()
      for (const contract of [AsString, ...asNumbers]) await context.sendRaw(contract, body)
      await untilCount('acknowledgements', acknowledged, 3)
      assert.deepEqual(accounts, [DIGITS], `The handlers got ${JSON.stringify(accounts)}`)
      for (const contract of asNumbers) {
        const letters = await collect(bus.deadLetters(contract).list())
        assert.deepEqual(
          letters.map((letter) => [letter.reason, Buffer.from(letter.body).toString()]),
          [['invalid-payload', body]],
        )
      }
    },
  },
]
