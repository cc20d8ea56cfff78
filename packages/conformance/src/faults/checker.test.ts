import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { check } from './checker.js'
import { counterexample } from './counterexample.js'
import type { Entry } from './history.js'

/** `w1 effect a1`: an actor, a type, and a message whose key is its first letter or, for a mark, its victim. */
function history(...lines: string[]) {
  return lines.map((line, index) => {
    const [actor, type = '', subject] = line.split(' ')
    const at = index * 100
    if (['fault', 'healed', 'gave-up'].includes(type)) return { at, actor, type, what: type, victim: subject } as Entry
    return { at, actor, type, id: subject, key: subject?.startsWith('u') ? undefined : subject?.[0] } as Entry
  })
}

const stored = (...ids: string[]) => ids.flatMap((id) => [`s sent ${id}`, `s accepted ${id}`])
const begins = (actor: string, id: string) => [`${actor} received ${id}`, `${actor} started ${id}`]
const ends = (actor: string, id: string) => [`${actor} effect ${id}`, `${actor} ended ${id}`]
const runs = (actor: string, ...ids: string[]) => ids.flatMap((id) => [...begins(actor, id), ...ends(actor, id)])
const CLEAN = { lost: [], stuck: [], reordered: [], overlapping: [], phantoms: [] }

describe('the checker', () => {
  it('finds a lost message, and takes a dead letter or a failed send for none', () => {
    const lines = [
      ...stored('a1', 'a2'),
      's sent a3',
      's unknown a3',
      's sent a4',
      's rejected a4',
      'w dead-lettered a2',
    ]
    expect(check(history(...lines))).toMatchObject({ ...CLEAN, accepted: 2, lost: ['a1'] })
  })

  it('calls a message stuck if only a fresh worker handled it', () => {
    expect(check(history(...stored('a1'), 'c gave-up *', ...runs('w', 'a1')))).toMatchObject({
      ...CLEAN,
      stuck: ['a1'],
    })
  })

  it("counts a tail that runs again as duplicates, and not as a key's disorder", () => {
    const lines = [...stored('a1', 'a2'), ...runs('w', 'a1', 'a2', 'a1', 'a2')]
    expect(check(history(...lines))).toMatchObject({ ...CLEAN, duplicated: ['a1', 'a2'] })
  })

  it('lets unordered messages, other keys and a send of unknown outcome land in any order', () => {
    const lines = [
      's sent a0',
      's unknown a0',
      ...stored('a1', 'b1', 'u1', 'u2'),
      ...runs('w', 'u2', 'u1', 'b1', 'a1', 'a0'),
    ]
    expect(check(history(...lines))).toMatchObject(CLEAN)
  })

  it('finds a message that was handled though its send said rejected, or nobody sent it', () => {
    expect(check(history('s sent a1', 's rejected a1', ...runs('w', 'a1', 'b9'))).phantoms).toEqual(['b9', 'a1'])
  })

  it.each([
    ['both leases are held', [], [], [['a1', 'a2']]],
    ['a fault has hit someone else', ['c fault w3'], [], [['a1', 'a2']]],
    ['a fault has hit the first worker', ['c fault w1', 'c healed w1'], [], []],
    ['a fault has hit the broker', ['c fault *'], [], []],
    ['the first worker reports its loss', [], ['w1 lease-lost a1'], []],
  ])('judges two runs of one key at once when %s', (_, before, during, overlapping) => {
    const lines = [...stored('a1', 'a2'), ...begins('w1', 'a1'), ...before, ...begins('w2', 'a2'), ...during]
    expect(check(history(...lines, ...ends('w1', 'a1'), ...ends('w2', 'a2'))).overlapping).toEqual(overlapping)
  })

  it('holds a worker to its leases again once its fault is healed', () => {
    const lines = [...stored('a1', 'a2'), 'c fault w', 'c healed w', ...begins('w', 'a1'), ...begins('w', 'a2')]
    expect(check(history(...lines)).overlapping).toEqual([['a1', 'a2']])
  })

  it('measures recovery from the fault, or from its repair for what waited through it', () => {
    expect(check(history(...stored('a1'), ...runs('w', 'a1'))).recoveryMs).toBe(0)
    expect(check(history(...stored('a1'), 'c fault w0', ...runs('w', 'a1'))).recoveryMs).toBe(300)
    expect(check(history(...stored('a1'), 'c fault *', 'w received a1', 'c healed *', 'w effect a1')).recoveryMs).toBe(
      100,
    )
  })

  it('finds disorder exactly when some key was handled out of turn', () => {
    const ids = ['a1', 'a2', 'a3', 'b1', 'b2', 'u1', 'u2']
    const property = fc.property(fc.shuffledSubarray(ids), (handled) => {
      const { reordered, lost } = check(history(...stored(...ids), ...runs('w', ...handled)))
      const inTurn = ['a', 'b'].every((key) => {
        const own = handled.filter((id) => id.startsWith(key))
        return own.join() === own.toSorted().join()
      })
      expect(reordered.length === 0).toBe(inTurn)
      expect(lost).toEqual(ids.filter((id) => !handled.includes(id)))
    })
    fc.assert(property, { seed: 1, numRuns: 300 })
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
