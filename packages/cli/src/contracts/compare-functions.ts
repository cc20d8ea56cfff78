import { ofBoth, type Difference } from './finding.js'
import type { RecordedMessage, Sample } from './history.js'
import { answersFor, type FunctionName, type PresentMessage } from './present.js'
import { accepts } from './shapes/accepts.js'
import { gapsBetween } from './shapes/prover.js'
import { ANY, branchesOf, type Shape } from './shapes/shape.js'
import { isObject, own, type Value } from './shapes/value.js'

const NOUNS = { orderBy: 'key', id: 'id' }

/**
 * Compares `orderBy` or `id` by what it gives for the recorded samples, and by its outline. With `isCompatible`, both schemas take each
 * other's messages, so it can also try those samples with the fields that are new.
 */
export async function compareFunction(
  name: FunctionName,
  old: RecordedMessage,
  present: PresentMessage,
  isCompatible: boolean,
): Promise<Difference[]> {
  const [before, now] = [old[name], present.recorded[name]]
  if (before === undefined && now === undefined) return []
  if (before === undefined || now === undefined)
    return [ofBoth(name, `${name} is ${now === undefined ? 'removed' : 'new'}`)]
  const fuller = isCompatible ? present.recorded.samples.slice(0, 2).map(({ payload }) => payload) : []
  const agreed = new Set<unknown>()
  let disagreed = false
  for (const sample of old.samples.filter((each) => typeof each[name] === 'string')) {
    for (const payload of [sample.payload, ...fuller.map((more) => withNewFields(sample.payload, more, old.schema))]) {
      const answers = await answersFor(present, payload)
      if (answers[name] === sample[name]) agreed.add(sample[name])
      else if (!answers.refused && !sample.refused)
        return [{ ...ofBoth(name, changeOf(name, sample, answers)), payload }]
      else if (payload === sample.payload && answers.refused === sample.refused) disagreed = true
    }
  }
  if (!disagreed && (before === now || (agreed.size > 1 && hasNewForm(old, present)))) return []
  const known =
    agreed.size > 0 && !disagreed
      ? 'no sample shows a difference, but'
      : 'no payload is known that both versions accept, and'
  const text = `${known} the ${NOUNS[name]} was ${before} and is now ${now}`
  return [ofBoth(name, text, 'cannot-tell')]
}

/** A function must read a renamed field by its new name, so then its outline changes although its answers do not. */
function hasNewForm(old: RecordedMessage, { recorded }: PresentMessage): boolean {
  return gapsBetween(recorded.schema, old.schema, { fillsIn: false, isReaderNew: false }).some(({ absent }) => absent)
}

function changeOf(name: FunctionName, before: Sample, now: Sample): string {
  const answer = now[name] === null ? 'missing' : JSON.stringify(now[name])
  return `the ${NOUNS[name]} of this payload was ${JSON.stringify(before[name])}, and is now ${answer}`
}

/** The payload with those fields of `more` that the old shape drops, and that its function so never saw. */
function withNewFields(payload: Value, more: Value | undefined, shape: Shape): Value {
  const branches = branchesOf(shape).filter((branch) => accepts(branch, payload) !== false)
  const [object] = branches.map((branch) => (branch.type === 'code' ? branch.input : branch))
  if (object?.type !== 'object' || !isObject(payload) || !isObject(more)) return payload
  const isDropped = (key: string): boolean => object.others === undefined && !Object.hasOwn(object.fields, key)
  const kept = Object.entries(payload).map(
    ([key, value]) => [key, withNewFields(value, own(more, key), own(object.fields, key) ?? ANY)] as const,
  )
  return Object.fromEntries([...Object.entries(more).filter(([key]) => isDropped(key)), ...kept])
}
