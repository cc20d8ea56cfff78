import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import type { Anomaly } from './anomalies.js'
import { check } from './checker.js'
import { counterexample } from './counterexample.js'
import type { Entry } from './history.js'

/**
 * `w1 effect a1 group=g`: a bus, a type, a subject and other fields. The subject is a message whose key is its first
 * letter (`u` has none), a fault's victim, a transaction or a delivery mode.
 */
function history(...lines: string[]) {
  return lines.map((line, index) => {
    const [busName, type = '', subject, ...fields] = line.split(' ')
    const entry = {
      at: index * 100,
      busName,
      type,
      ...Object.fromEntries(fields.map((field) => field.split('='))),
    } as object
    if (['fault', 'healed', 'gave-up'].includes(type)) return { ...entry, what: type, victim: subject } as Entry
    if (['committed', 'rolled-back'].includes(type)) return { ...entry, transaction: subject } as Entry
    if (type === 'subscribed') return { ...entry, delivery: subject } as Entry
    return { ...entry, id: subject, key: subject?.startsWith('u') ? undefined : subject?.[0] } as Entry
  })
}

/** Every anomaly, as `lost a1 in g`. One that is allowed stands in brackets. */
function found(...lines: string[]) {
  return Object.entries(check(history(...lines))).flatMap(([kind, anomalies]) =>
    (Array.isArray(anomalies) ? (anomalies as Anomaly[]) : []).map(({ ids, group, allowed }) => {
      const text = [kind, ...ids, ...(group === undefined ? [] : ['in', group])].join(' ')
      return allowed ? `(${text})` : text
    }),
  )
}

const stored = (...ids: string[]) => ids.flatMap((id) => [`s sent ${id}`, `s accepted ${id}`])
const begins = (busName: string, id: string) => [`${busName} received ${id}`, `${busName} started ${id}`]
const ends = (busName: string, id: string) => [`${busName} effect ${id}`, `${busName} ended ${id}`]
const runs = (busName: string, ...ids: string[]) => ids.flatMap((id) => [...begins(busName, id), ...ends(busName, id)])
const effects = (group: string, ...ids: string[]) => ids.map((id) => `w effect ${id} group=${group}`)
const TWO_GROUPS = ['c subscribed at-least-once group=g', 'c subscribed at-least-once group=h']

describe('a lost message', () => {
  it('is one that was accepted, and is neither handled nor in the dead-letter queue', () => {
    const failed = ['s sent a3', 's unknown a3', 's sent a4', 's rejected a4']
    expect(found(...stored('a1', 'a2'), ...failed, 'w dead-lettered a2', 'c dead-letter-read a2')).toEqual(['lost a1'])
  })

  it('is also one whose dead letter only the bus vouches for', () => {
    expect(found(...stored('a1'), 'w dead-lettered a1')).toEqual(['lost a1'])
  })

  it('is also one whose resend was accepted', () => {
    expect(found('s sent a1', 's unknown a1', ...stored('a1'))).toEqual(['lost a1'])
  })

  it('is found in each group that existed at its send, on its own contract', () => {
    const others = ['c subscribed at-least-once group=late', 'c subscribed at-least-once group=g contract=other']
    expect(found(...TWO_GROUPS, ...stored('a1'), ...others, ...effects('g', 'a1'))).toEqual(['lost a1 in h'])
  })

  it('is allowed under at-most-once, if a worker took it', () => {
    expect(found('c subscribed at-most-once', ...stored('u1', 'u2'), 'w received u1')).toEqual(['(lost u1)', 'lost u2'])
  })

  it('is only stuck if a fresh worker handled it', () => {
    expect(found(...stored('a1'), 'c gave-up *', ...runs('w', 'a1'))).toEqual(['stuck a1'])
  })
})

describe('a transaction', () => {
  const sends = ['1', '2', '3'].map((n) => `s sent u${n} outbox=o transaction=t${n}`)
  const ends = ['s committed t1', 's rolled-back t2']

  it('gives its sends their outcome, which is unknown until it has ended', () => {
    expect(found(...sends, ...ends)).toEqual(['lost u1'])
    expect(found(...sends, ...ends, ...runs('w', 'u1', 'u2', 'u3'))).toEqual(['phantom u2'])
  })

  it('does not commit a send that was rejected', () => {
    expect(found(...sends, 's rejected u1 transaction=t1', ...ends)).toEqual([])
  })

  it('makes an effect count only by committing', () => {
    const lines = [
      'c subscribed effectively-once',
      ...stored('u1'),
      'w effect u1 transaction=t1',
      'w effect u1 transaction=t2',
    ]
    expect(found(...lines)).toEqual(['lost u1'])
    expect(found(...lines, 'c committed t2')).toEqual([])
    expect(found(...lines, 'c committed t2', 'c committed t1')).toEqual(['(duplicated u1)', 'doubled u1'])
  })
})

describe('the order of a key', () => {
  const inTx = (busName: string, id: string, name: string, outbox = 'o') =>
    `${busName} sent ${id} outbox=${outbox} transaction=${name}`

  it.each([
    ['one sender did not await the first', ['s sent a1', 's sent a2', 's accepted a1', 's accepted a2']],
    ['the first was confirmed before another sender began', [...stored('a1'), 't sent a2', 't accepted a2']],
    ['the outcome of the second is unknown', [...stored('a1'), 't sent a2', 't unknown a2']],
    ['the resend of the first was confirmed before the second', ['s sent a1', 's unknown a1', ...stored('a1', 'a2')]],
    ['the second was rejected before the first', ['s sent a2', 's rejected a2', ...stored('a1', 'a2')]],
    ['one transaction sent both', [inTx('s', 'a1', 't1'), inTx('s', 'a2', 't1'), 's committed t1']],
    [
      'their transactions took turns',
      [inTx('s', 'a1', 't1'), 's committed t1', inTx('t', 'a2', 't2'), 't committed t2'],
    ],
    ['only the second went through an outbox', [...stored('a1'), inTx('s', 'a2', 't1'), 's committed t1']],
  ])('is fixed when %s', (_, sends) => {
    expect(found(...sends, ...runs('w', 'a1', 'a2'))).toEqual([])
    expect(found(...sends, ...runs('w', 'a2', 'a1'))).toEqual(['reordered a1 a2'])
  })

  it.each([
    ['two senders overlapped', ['s sent a1', 't sent a2', 's accepted a1', 't accepted a2']],
    ['the outcome of the first is unknown', ['s sent a1', 's unknown a1', ...stored('a2')]],
    ['the first was confirmed only by a resend after the second', ['s sent a1', 's unknown a1', ...stored('a2', 'a1')]],
    ['an earlier send of the second may have landed', ['s sent a2', 's unknown a2', ...stored('a1', 'a2')]],
    [
      'their transactions overlapped',
      [inTx('s', 'a1', 't1'), inTx('s', 'a2', 't2'), 's committed t1', 's committed t2'],
    ],
    ['only the first went through an outbox', [inTx('s', 'a1', 't1'), 's committed t1', ...stored('a2')]],
    [
      'they went through two outboxes',
      [inTx('s', 'a1', 't1'), 's committed t1', inTx('s', 'a2', 't2', 'p'), 's committed t2'],
    ],
    ['they belong to two contracts', ['s sent a1 contract=other', 's accepted a1', ...stored('a2')]],
    ['the first was redriven', [...stored('a1', 'a2'), 'w dead-lettered a1']],
  ])('is open when %s', (_, sends) => {
    expect(found(...sends, ...runs('w', 'a1', 'a2'))).toEqual([])
    expect(found(...sends, ...runs('w', 'a2', 'a1'))).toEqual([])
  })

  it('follows the calls that were accepted, when later calls for the same messages are rejected first', () => {
    const sends = ['s sent a1 call=1', 's sent a2 call=2', 's sent a2 call=3', 's sent a1 call=4']
    const outcomes = ['s rejected a2 call=3', 's rejected a1 call=4', 's accepted a1 call=1', 's accepted a2 call=2']
    expect(found(...sends, ...outcomes, ...runs('w', 'a1', 'a2'))).toEqual([])
    expect(found(...sends, ...outcomes, ...runs('w', 'a2', 'a1'))).toEqual(['reordered a1 a2'])
  })

  it('must be the same in two groups, unless a send was repeated', () => {
    const sends = [...TWO_GROUPS, 's sent a1', 't sent a2', 's transmitted a1', 's accepted a1', 't accepted a2']
    expect(found(...sends, ...effects('g', 'a2', 'a1'), ...effects('h', 'a2', 'a1'))).toEqual([])
    const opposite = [...effects('g', 'a1', 'a2'), ...effects('h', 'a2', 'a1')]
    expect(found(...sends, ...opposite)).toEqual(['disagreeing a1 a2 in h'])
    expect(found(...sends, 's transmitted a1', ...opposite)).toEqual(['(disagreeing a1 a2 in h)'])
  })

  it('may differ between groups that the broker orders apart, but only for sends that overlap', () => {
    const groups = TWO_GROUPS.map((line) => `${line} ownOrder=yes`)
    const opposite = [...effects('g', 'a1', 'a2'), ...effects('h', 'a2', 'a1')]
    const overlapping = ['s sent a1', 't sent a2', 's accepted a1', 't accepted a2']
    expect(found(...groups, ...overlapping, ...opposite)).toEqual(['(disagreeing a1 a2 in h)'])
    expect(found(...groups, ...stored('a1', 'a2'), ...opposite)).toContain('reordered a1 a2 in h')
  })

  it('is found broken exactly when some key was handled out of turn', () => {
    const ids = ['a1', 'a2', 'a3', 'b1', 'b2', 'u1', 'u2']
    const property = fc.property(fc.shuffledSubarray(ids), (handled) => {
      const { reordered, lost } = check(history(...stored(...ids), ...runs('w', ...handled)))
      const inTurn = ['a', 'b'].every((key) => {
        const own = handled.filter((id) => id.startsWith(key))
        return own.join() === own.toSorted().join()
      })
      expect(reordered.length === 0).toBe(inTurn)
      expect(lost.flatMap(({ ids }) => ids)).toEqual(ids.filter((id) => !handled.includes(id)))
    })
    fc.assert(property, { seed: 1, numRuns: 300 })
  })
})

describe('a repeat', () => {
  const three = [...stored('a1', 'a2', 'a3'), ...runs('w', 'a1', 'a2', 'a3')]
  const stale = (...lines: string[]) => found(...lines).filter((text) => text.includes('stale'))

  it('of the whole tail is only a duplicate', () => {
    expect(found(...three, ...runs('w', 'a2', 'a3'))).toEqual(['(duplicated a2)', '(duplicated a3)'])
    expect(stale(...three, ...runs('w', 'a2'), 'w dead-lettered a3')).toEqual([])
  })

  it('of an older message alone is stale, also if the key goes on', () => {
    expect(stale(...three, ...runs('w', 'a1'))).toEqual(['stale a1 a3'])
    expect(stale(...three, ...stored('a4'), ...runs('w', 'a1', 'a4'))).toEqual(['stale a1 a3'])
  })

  it.each([
    ['its sender sent it again', [...stored('a1'), ...runs('w', 'a1')]],
    ['the bus or a relay sent it again', ['s transmitted a1', 't transmitted a1', ...runs('w', 'a1')]],
    ['it was redriven', ['w dead-lettered a1', ...runs('w', 'a1')]],
    ['a fault has hit its worker', [...begins('z', 'a1'), 'c fault z', 'c healed z', ...ends('z', 'a1')]],
    ['its worker reports the loss of its lease', [...begins('z', 'a1'), 'z lease-lost a1', ...ends('z', 'a1')]],
  ])('that is stale is counted and allowed when %s', (_, lines) => {
    expect(stale(...three, ...lines)).toEqual(['(stale a1 a3)'])
  })

  it("that is stale has no excuse in a send that was repeated within the broker's dedup window", () => {
    const lines = [...three, ...stored('a1'), ...runs('w', 'a1')]
    expect(stale('c subscribed at-least-once dedupWindowMs=60000', ...lines)).toEqual(['stale a1 a3'])
    expect(stale('c subscribed at-least-once dedupWindowMs=100', ...lines)).toEqual(['(stale a1 a3)'])
  })

  it('is a failure under effectively-once, even of a send that was repeated', () => {
    expect(found('c subscribed effectively-once', ...stored('u1', 'u1'), ...runs('w', 'u1', 'u1'))).toContain(
      'doubled u1',
    )
  })

  it('is a failure under at-most-once, unless the send was repeated', () => {
    const lines = ['c subscribed at-most-once', ...stored('u1'), ...runs('w', 'u1', 'u1')]
    expect(found(...lines)).toContain('doubled u1')
    expect(found(...lines, ...stored('u1'))).toEqual(['(duplicated u1)'])
  })
})

describe('a payload', () => {
  const sent = ['s sent u1 digest=x', 's accepted u1']

  it.each(['effect', 'dead-letter-read'])('must be at "%s" what was sent', (type) => {
    expect(found(...sent, `w ${type} u1 digest=x`)).toEqual([])
    expect(found(...sent, `w ${type} u1 digest=y`)).toEqual(['corrupted u1'])
  })

  it('has one value of a generated default for each send', () => {
    expect(found(...sent, 'w started u1 generated=1', 'w effect u1 generated=1')).toEqual([])
    expect(found(...sent, 'w started u1 generated=1', 'w effect u1 generated=2')).toEqual(['regenerated u1'])
    expect(found(...sent, ...sent, 'w started u1 generated=1', 'w effect u1 generated=2')).toEqual([])
  })

  it('must not be stored with a field that its schema drops', () => {
    expect(found(...sent, 'w leaked u1', 'w effect u1')).toEqual(['leaked u1'])
  })
})

describe('the checker', () => {
  it('finds a message that was handled though its send said rejected, or nobody sent it', () => {
    expect(found('s sent a1', 's rejected a1', ...runs('w', 'a1', 'b9'))).toEqual(['phantom a1', 'phantom b9'])
  })

  it.each([
    ['both leases are held', [], [], ['overlapping a1 a2']],
    ['a fault has hit someone else', ['c fault w3'], [], ['overlapping a1 a2']],
    ['a fault has hit the first worker', ['c fault w1', 'c healed w1'], [], []],
    ['a fault has hit the broker', ['c fault *'], [], []],
    ['the first worker reports its loss', [], ['w1 lease-lost a1'], []],
  ])('judges two runs of one key at once when %s', (_, before, during, overlapping) => {
    const lines = [...stored('a1', 'a2'), ...begins('w1', 'a1'), ...before, ...begins('w2', 'a2'), ...during]
    expect(found(...lines, ...ends('w1', 'a1'), ...ends('w2', 'a2'))).toEqual(overlapping)
  })

  it('holds a worker to its leases again once its fault is healed', () => {
    const lines = [...stored('a1', 'a2'), 'c fault w', 'c healed w', ...begins('w', 'a1'), ...begins('w', 'a2')]
    expect(found(...lines)).toContain('overlapping a1 a2')
  })

  it('lets two groups run one key at once', () => {
    expect(check(history(...stored('a1'), 'w started a1 group=g', 'w started a1 group=h')).overlapping).toEqual([])
  })

  it('measures recovery from the fault, or from its repair for what waited through it', () => {
    expect(check(history(...stored('a1'), ...runs('w', 'a1'))).recoveryMs).toBe(0)
    expect(check(history(...stored('a1'), 'c fault w0', ...runs('w', 'a1'))).recoveryMs).toBe(300)
    expect(check(history(...stored('a1'), 'c fault *', 'w received a1', 'c healed *', 'w effect a1')).recoveryMs).toBe(
      100,
    )
  })
})

describe('a counterexample', () => {
  it('is absent from a sound history', () => {
    const sound = history(...stored('a1'), ...runs('w', 'a1', 'a1'))
    expect(counterexample(sound, check(sound))).toBeUndefined()
  })

  it('shows only the messages at fault, and the faults around them', () => {
    const broken = history(...stored('a1', 'b1', 'a2'), 'c fault w0', 'w effect b1', 'w effect a2', 'w effect a1')
    expect(counterexample(broken, check(broken))?.replace(/ +/g, ' ').split('\n')).toEqual([
      '1 reordered of 3 accepted. a1 took effect after a2:',
      ' 0 ms s sent a1',
      ' 100 ms s accepted a1',
      ' 400 ms s sent a2',
      ' 500 ms s accepted a2',
      ' 600 ms c fault fault: w0',
      ' 800 ms w effect a2',
      ' 900 ms w effect a1',
    ])
  })
})
