import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { expect, it } from 'vitest'
import { parsePubAck } from './client.js'
import { sendFailure } from '../errors.js'

const outcomeOf = (reply: string) => {
  try {
    return parsePubAck(Buffer.from(reply)).seq
  } catch (error) {
    return sendFailure(error).status
  }
}

it('takes a duplicate as stored only if the stream gives the sequence of the original', () => {
  expect(outcomeOf('{"stream":"pay","seq":7,"duplicate": true}')).toBe(7)
  expect(outcomeOf('{"stream":"pay","seq":0,"duplicate": true}')).toBe('unknown')
})

it('admits as a peer only the release of nats whose internals the tests have run against', () => {
  const { version } = createRequire(import.meta.url)('nats/package.json') as { version: string }
  const manifest: unknown = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'))
  expect(manifest).toMatchObject({ peerDependencies: { nats: version } })
})
