import { expect, it } from 'vitest'
import { sendFailure } from '../errors.js'
import { parsePubAck } from './jetstream.js'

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
