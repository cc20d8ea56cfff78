import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Writer } from './writer.js'

const message = fc.record({
  subject: fc.constantFrom('a', 'créé.€'),
  reply: fc.constantFrom('', '_INBOX.1'),
  head: fc.constantFrom('', 'NATS/1.0\r\na: b\r\n\r\n'),
  size: fc.constantFrom(0, 1, 250, 20_000, 31_000, 200_000),
})

it('sends what was written, in whole messages, and never touches bytes that it has sent', () => {
  const property = fc.property(fc.array(message, { maxLength: 20, size: 'max' }), (messages) => {
    const sent: Uint8Array[] = []
    const writer = new Writer((bytes) => sent.push(bytes))
    const expected = messages.map(({ subject, reply, head, size }, n) => {
      const body = Buffer.alloc(size, n)
      writer.publish(subject, reply, { head, body })
      const words = [head ? 'HPUB' : 'PUB', subject, reply, head && head.length, head.length + size]
      return Buffer.concat([
        Buffer.from(`${words.filter((word) => word !== '').join(' ')}\r\n${head}`),
        body,
        Buffer.from('\r\n'),
      ])
    })
    writer.flush()
    const ends = (parts: Uint8Array[]) =>
      parts.map((_, n) => parts.slice(0, n + 1).reduce((sum, { length }) => sum + length, 0))
    expect(Buffer.concat(sent).equals(Buffer.concat(expected))).toBe(true)
    expect(ends(expected)).toEqual(expect.arrayContaining(ends(sent)))
  })
  fc.assert(property, { seed: 4222, numRuns: 50 })
})
