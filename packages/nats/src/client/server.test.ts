import type { ServerInfo } from 'nats'
import { expect, it } from 'vitest'
import { parseSettings } from '../options.js'
import { describeServer, risksOf } from './server.js'

const describeVersion = (version: string) =>
  describeServer({ version, max_payload: 2 ** 20 } as ServerInfo, parseSettings({ hosts: ['a'] }))

it('refuses a server before 2.9, and recommends the oldest that passes the suite', () => {
  expect(() => describeVersion('2.8.4')).toThrow('version 2.8.4, and Waybill does not run on any before 2.9. Use 2.14')
  expect(describeVersion('2.9.0').version).toBe('2.9.0')
})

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
  ['2.12.15', [/never deliver them/]],
  ['2.14.0', []],
])('knows the risks of a single NATS %s', (version, risks) => {
  expect(risksOf({ version, isSingle: true }, parseSettings({ hosts: ['a'] }))).toEqual(
    risks.map((risk): unknown => expect.stringMatching(risk)),
  )
})
