import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  assign,
  decodeAssignment,
  decodeSubscription,
  encodeAssignment,
  encodeSubscription,
  type Assignment,
  type MemberSubscription,
} from './assignor.js'

const MEMBERS = ['a', 'b', 'c', 'd', 'e']

/** For each partition, the index of its owner. An index beyond the members means that it has none. */
const groups = fc.tuple(
  fc.integer({ min: 1, max: MEMBERS.length }),
  fc.array(fc.nat(6), { minLength: 1, maxLength: 20 }),
)

function subscriptionsOf([size, owners]: [number, number[]]): Map<string, MemberSubscription> {
  const ownedBy = (member: number) => owners.flatMap((owner, partition) => (owner === member ? [partition] : []))
  return new Map(
    MEMBERS.slice(0, size).map((id, member) => [id, { topics: { t: owners.length }, owned: { t: ownedBy(member) } }]),
  )
}

function afterRevoking(
  subscriptions: Map<string, MemberSubscription>,
  assignments: Map<string, Assignment>,
): Map<string, MemberSubscription> {
  return new Map(
    [...subscriptions].map(([id, subscription]) => [
      id,
      { ...subscription, owned: assignments.get(id)?.partitions ?? {} },
    ]),
  )
}

test('no member is assigned what another still owns', () => {
  const property = fc.property(groups, (group) => {
    const [size, owners] = group
    for (const [id, { partitions }] of assign(subscriptionsOf(group))) {
      for (const partition of partitions.t ?? []) {
        const owner = owners[partition] ?? 0
        expect(owner >= size || MEMBERS[owner] === id).toBe(true)
      }
    }
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('the second round spreads every partition evenly, and a third would move none', () => {
  const property = fc.property(groups, (group) => {
    const subscriptions = afterRevoking(subscriptionsOf(group), assign(subscriptionsOf(group)))
    const assignments = assign(subscriptions)
    const shares = [...assignments.values()].map(({ partitions }) => partitions.t ?? [])
    const sizes = shares.map(({ length }) => length)
    expect(shares.flat().sort((a, b) => a - b)).toEqual([...group[1].keys()])
    expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1)
    expect([...assignments.values()].some(({ unsettled }) => unsettled)).toBe(false)
    expect(assign(afterRevoking(subscriptions, assignments))).toEqual(assignments)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('a topic goes only to members that read it, whoever leads', () => {
  const assignments = assign(
    new Map<string, MemberSubscription>([
      ['old', { topics: { t: 2 }, owned: {} }],
      ['young', { topics: { t: 2, u: 2 }, owned: {} }],
    ]),
  )
  expect(assignments.get('old')?.partitions).toEqual({ t: [0] })
  expect(assignments.get('young')?.partitions).toEqual({ t: [1], u: [0, 1] })
})

test('subscriptions and assignments survive the wire', () => {
  const subscription = { topics: { t: 3, u: 9 }, owned: { t: [0, 2], u: [] } }
  const assignment = { partitions: subscription.owned, unsettled: true }
  expect(decodeSubscription(encodeSubscription(subscription))).toEqual(subscription)
  expect(decodeAssignment(encodeAssignment(assignment))).toEqual(assignment)
})
