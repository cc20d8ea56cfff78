import fc from 'fast-check'
import { expect, test } from 'vitest'
import { assign, decodeClaim, decodeGrant, encodeClaim, encodeGrant, type Claim, type Grant } from './assignor.js'

const MEMBERS = ['a', 'b', 'c', 'd', 'e']

/** For each partition, the index of its owner. An index beyond the members means that it has none. */
const groups = fc.tuple(
  fc.integer({ min: 1, max: MEMBERS.length }),
  fc.array(fc.nat(6), { minLength: 1, maxLength: 20 }),
)

function claimsOf([size, owners]: [number, number[]]): Map<string, Claim> {
  const ownedBy = (member: number) => owners.flatMap((owner, partition) => (owner === member ? [partition] : []))
  return new Map(
    MEMBERS.slice(0, size).map((id, member) => [id, { topics: { t: owners.length }, owned: { t: ownedBy(member) } }]),
  )
}

function afterLettingGo(claims: Map<string, Claim>, grants: Map<string, Grant>): Map<string, Claim> {
  return new Map([...claims].map(([id, claim]) => [id, { ...claim, owned: grants.get(id)?.partitions ?? {} }]))
}

test('no member is granted what another still owns', () => {
  const property = fc.property(groups, (group) => {
    const [size, owners] = group
    for (const [id, { partitions }] of assign(claimsOf(group))) {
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
    const claims = afterLettingGo(claimsOf(group), assign(claimsOf(group)))
    const grants = assign(claims)
    const shares = [...grants.values()].map(({ partitions }) => partitions.t ?? [])
    const sizes = shares.map(({ length }) => length)
    expect(shares.flat().sort((a, b) => a - b)).toEqual([...group[1].keys()])
    expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1)
    expect([...grants.values()].some(({ unsettled }) => unsettled)).toBe(false)
    expect(assign(afterLettingGo(claims, grants))).toEqual(grants)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('a topic goes only to members that read it, whoever leads', () => {
  const grants = assign(
    new Map<string, Claim>([
      ['old', { topics: { t: 2 }, owned: {} }],
      ['young', { topics: { t: 2, u: 2 }, owned: {} }],
    ]),
  )
  expect(grants.get('old')?.partitions).toEqual({ t: [0] })
  expect(grants.get('young')?.partitions).toEqual({ t: [1], u: [0, 1] })
})

test('claims and grants survive the wire', () => {
  const claim = { topics: { t: 3, u: 9 }, owned: { t: [0, 2], u: [] } }
  const grant = { partitions: claim.owned, unsettled: true }
  expect(decodeClaim(encodeClaim(claim))).toEqual(claim)
  expect(decodeGrant(encodeGrant(grant))).toEqual(grant)
})
