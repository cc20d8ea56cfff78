import { expect, it } from 'vitest'
import { parseSettings } from '../options.js'
import { risksOf } from './server.js'

it.each([
  ['2.9.25', [/whole streams/, /cut off/]],
  ['2.10.20', [/whole streams/]],
  ['2.10.23', []],
  ['2.12.1', [/confirmed messages/]],
  ['2.12.15', []],
])('knows the risks of NATS %s', (version, risks) => {
  expect(risksOf({ version, isSingle: false }, parseSettings({ hosts: ['a'] }))).toEqual(
    risks.map((risk): unknown => expect.stringMatching(risk)),
  )
})

it.each([
  ['2.12.15', [/skip new messages/]],
  ['2.14.0', []],
])('knows the risks of a single NATS %s', (version, risks) => {
  expect(risksOf({ version, isSingle: true }, parseSettings({ hosts: ['a'] }))).toEqual(
    risks.map((risk): unknown => expect.stringMatching(risk)),
  )
})
