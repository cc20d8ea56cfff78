import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Reader } from './reader.js'

const bytes = fc.oneof(
  fc.uint8Array(),
  fc.constantFrom('\r\n', 'MSG a 1 0\r\n\r\n', 'PING\r\n').map((text) => Uint8Array.from(Buffer.from(text))),
)
const message = fc.record({
  subject: fc.constantFrom('a', '7', 'créé.\u00a0.x'),
  subscription: fc.nat(),
  reply: fc.constantFrom('', '12', '$JS.ACK.a.b.1'),
  head: fc.constantFrom('', 'NATS/1.0 503\r\n\r\n', 'NATS/1.0\r\nnote: é\r\n\r\n'),
  body: bytes,
})
const control = fc.constantFrom('PING\r\n', 'PONG\r\n', "-ERR 'MSG a 1 0'\r\n", 'INFO {"a":1} \r\n')

it('finds the same messages and lines wherever the stream is cut', () => {
  const property = fc.property(
    fc.array(fc.oneof(message, control)),
    fc.array(fc.integer({ min: 1, max: 80 }), { minLength: 1 }),
    (parts, cuts) => {
      const stream = Buffer.concat(
        parts.flatMap((part) => {
          if (typeof part === 'string') return Buffer.from(part)
          const { subject, subscription, reply, head, body } = part
          const headSize = Buffer.byteLength(head)
          const words = [head ? 'HMSG' : 'MSG', subject, subscription, reply, head && headSize, headSize + body.length]
          return [Buffer.from(`${words.filter((word) => word !== '').join(' ')}\r\n${head}`), body, Buffer.from('\r\n')]
        }),
      )
      const found: unknown[] = []
      const reader = new Reader({
        message: (subscription, { size, ...rest }) => {
          expect(size).toBe(Buffer.byteLength(rest.head) + rest.body.length)
          found.push({ subscription, ...rest })
        },
        control: (line) => found.push(Buffer.from(line).toString()),
      })
      for (let at = 0, n = 0; at < stream.length; n++)
        reader.read(stream.subarray(at, (at += cuts[n % cuts.length] ?? 1)))
      expect(found).toEqual(parts)
    },
  )
  fc.assert(property, { seed: 4222, numRuns: 200 })
})

it('gives each body little more memory to keep alive than its own', () => {
  const bodies: Uint8Array[] = []
  const reader = new Reader({ message: (_, { body }) => bodies.push(body), control: () => undefined })
  const sizes = [100, 1_000_000, 0, 5000]
  reader.read(Buffer.from(sizes.map((size) => `MSG a 1 ${size}\r\n${'x'.repeat(size)}\r\n`).join('')))
  expect(bodies.map(({ length }) => length)).toEqual(sizes)
  for (const { buffer, length } of bodies) expect(buffer.byteLength).toBeLessThanOrEqual(1.2 * length)
})
