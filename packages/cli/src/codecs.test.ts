import { command, createBus, PermanentError, type Codec } from '@waybill/core'
import { ignore } from '@waybill/core/internal'
import { memory } from '@waybill/memory'
import { deserialize, serialize } from 'node:v8'
import { expect, it, onTestFinished } from 'vitest'
import { z } from 'zod'
import { waybill } from './run.fixture.js'

const codec: Codec = {
  contentType: 'application/x-v8',
  encode: (payload) => serialize(payload),
  decode: (body) => deserialize(body) as unknown,
  fromJson: (json) => ({ cents: BigInt((json as { cents: string }).cents), proof: Buffer.from([200]) }),
}
const Pay = command('pay', { schema: z.object({ cents: z.bigint(), proof: z.instanceof(Buffer) }), codec })
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }

it("sends JSON as a codec's bytes, shows their letter as JSON, and repairs it", async () => {
  const transport = memory()
  const handled: bigint[] = []
  const bus = () => {
    const made = createBus({ service: 'bank', transport, logger })
    made.handle(Pay, { delivery: 'at-least-once' }, ({ cents }) => {
      if (cents < 0n) throw new PermanentError('negative')
      handled.push(cents)
    })
    return made
  }
  const worker = bus()
  onTestFinished(() => worker.stop())
  await worker.start()
  const run = (args: string, stdin?: string) => waybill(args.split(' '), { app: { default: bus() }, stdin })

  const refused = await run('send pay {"cents":"five"}')
  expect(refused.stderr).toMatch(/Nothing was sent: the contract's codec cannot take this JSON: .*five/)
  expect(await run('send pay --id m1 {"cents":"-9007199254740993"}')).toMatchObject({ code: 0 })
  await expect.poll(async () => (await worker.stats()).subscriptions[0]?.deadLetters).toBe(1)

  const record = JSON.parse((await run('dlq show pay --json')).stdout) as { body: string }
  const payload = { cents: '-9007199254740993', proof: 'yA==' }
  expect(record).toMatchObject({ contentType: codec.contentType, bodyEncoding: 'base64', payload })
  expect(deserialize(Buffer.from(record.body, 'base64'))).toMatchObject({ cents: -9007199254740993n })
  expect((await run('dlq show pay')).stdout).toMatch(
    /Content +application\/x-v8.*Payload.*"cents": "-9007199254740993"/s,
  )

  expect(await run('dlq redrive pay --id m1 --repair -', '{"cents":"9007199254740993"}')).toMatchObject({
    code: 0,
  })
  await expect.poll(() => handled).toEqual([9007199254740993n])
})
