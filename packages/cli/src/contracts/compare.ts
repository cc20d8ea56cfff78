import { isDeepStrictEqual } from 'node:util'
import { compareCodecs } from './compare-codecs.js'
import { compareFunction } from './compare-functions.js'
import { compareSchemas } from './compare-schemas.js'
import { keyOf, ofBoth, type Difference, type Finding } from './finding.js'
import { PAYLOAD, type RecordedMessage, type Version } from './history.js'
import { FUNCTIONS, type Present, type PresentMessage } from './present.js'
import { isSame } from './shapes/same.js'
import { own } from './shapes/value.js'

const SETTINGS = ['durability', 'partitions', 'existing', 'typeHeader'] as const

/** All in which the present is not proved safe beside an earlier version, apart from the problems in `accepted`. */
export async function compare(old: Version, present: Present, accepted: readonly string[] = []): Promise<Finding[]> {
  const { version } = old
  const findings: Finding[] = compareSettings(old, present).map((each) => ({ version, ...each }))
  for (const label of Object.keys({ ...old.messages, ...present.messages })) {
    const message = label === PAYLOAD && !present.kind.endsWith('channel') ? undefined : label
    const differences = await compareMessages(
      own(old.messages, label),
      own(present.messages, label),
      (affects, problem) => accepted.includes(keyOf({ version, message, topic: 'schema', affects }, problem)),
    )
    findings.push(...differences.map((each) => ({ version, message, ...each })))
  }
  return without(findings, accepted)
}

/** The findings without the problems that have these keys. */
export function without(findings: readonly Finding[], keys: readonly string[]): Finding[] {
  return findings
    .map((each) => ({ ...each, problems: each.problems.filter((problem) => !keys.includes(keyOf(each, problem))) }))
    .filter(({ problems }) => problems.length > 0)
}

/** Whether the present is this version, as far as can be seen. */
export async function isUnchanged(old: Version, present: Present): Promise<boolean> {
  const looksSame = Object.keys({ ...old.messages, ...present.messages }).every((label) => {
    const [before, now] = [own(old.messages, label), own(present.messages, label)?.recorded]
    if (before === undefined || now === undefined) return false
    return isSame(before.schema, now.schema) && isDeepStrictEqual(before.codec?.layout, now.codec?.layout)
  })
  return looksSame && (await compare(old, present)).length === 0
}

function compareSettings(old: Version, { settings }: Present): Difference[] {
  return SETTINGS.filter((name) => !isDeepStrictEqual(old[name], settings[name])).map((name) => {
    const [before, now] = [old[name], settings[name]].map((value) =>
      value === undefined ? 'not set' : JSON.stringify(value),
    )
    // Each broker has its own default count, which may be the one that is now written out.
    const isUnknown = name === 'partitions' && (old[name] === undefined || settings[name] === undefined)
    return ofBoth(name, `${name} was ${before}, and is now ${now}`, isUnknown ? 'cannot-tell' : 'breaks')
  })
}

async function compareMessages(
  old: RecordedMessage | undefined,
  present: PresentMessage | undefined,
  isAccepted: Parameters<typeof compareSchemas>[2]['isAccepted'],
): Promise<Difference[]> {
  if (old === undefined || present === undefined) {
    const [affects, text] = old
      ? (['old-writers', 'the channel no longer has this type'] as const)
      : ([
          'old-readers',
          'the type is new, so an old worker holds its messages and then makes them dead letters',
        ] as const)
    const payload = (old ?? present?.recorded)?.samples.find(({ refused }) => !refused)?.payload
    return [{ topic: 'type', verdict: 'breaks', affects, problems: [{ text }], payload }]
  }
  const fillsIn = present.recorded.codec?.layout !== undefined
  const ofSchemas = await compareSchemas(old, present, { fillsIn, isAccepted })
  const differences = [...compareCodecs(old, present), ...ofSchemas]
  const isCompatible = ofSchemas.every(({ topic }) => topic !== 'schema')
  for (const name of FUNCTIONS) differences.push(...(await compareFunction(name, old, present, isCompatible)))
  return differences
}
