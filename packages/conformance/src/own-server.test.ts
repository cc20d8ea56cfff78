import type { Probe } from '@waybill/core/internal'
import { expect, it } from 'vitest'
import { starterOf } from './own-server.js'
import { suite } from './suite.js'
import type { Target } from './target.js'

const probe: Probe = { textOnly: false, maxRawBytes: 1, sendRaw: () => Promise.resolve() }
const refuse = (): Promise<never> => Promise.reject(new Error('not started'))
const killable: Target = { url: 'nats://127.0.0.1', startBroker: refuse, startCluster: refuse }

const reasons = (target: Target, own: Probe = probe): unknown[] => [
  ...new Set(suite.filter(({ needs }) => needs !== undefined).map((each) => starterOf(each, target, own))),
]

it('runs no case on disks or partitions on a target that can only kill', () => {
  expect(reasons(killable)).toEqual([
    'there is no broker on a disk of its own',
    'there is no cluster on disks of its own',
    'there is no cluster that may be partitioned',
  ])
})

it("gives the target's own reasons", () => {
  expect(reasons({ ...killable, whyNo: { disks: 'no root', partitions: 'no nft' } })).toEqual(['no root', 'no nft'])
})

it('runs none of them on an emulator', () => {
  const target = { ...killable, startBrokerOnDisk: refuse }
  expect(reasons(target, { ...probe, emulator: true })).toEqual([expect.stringMatching(/^an emulator/)])
})
