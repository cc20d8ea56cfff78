import type { Difference, Problem } from './finding.js'
import type { RecordedMessage } from './history.js'
import type { PresentMessage } from './present.js'
import { accepts } from './shapes/accepts.js'
import type { Gap } from './shapes/gap.js'
import { gapsBetween } from './shapes/prover.js'
import { Sampler } from './shapes/sampler.js'
import { distinct, type Value } from './shapes/value.js'

type Direction = 'old-readers' | 'old-writers'
type Witness = Pick<Difference, 'payload' | 'refusal'>

const SEEDS = [0, 1, 2]
const MAX_TRIES = 400

export interface SchemaOptions {
  /** Whether the codec has a layout of its own, by which it may fill in a field that the writer leaves out. */
  readonly fillsIn: boolean
  readonly isAccepted: (affects: Direction, problem: Problem) => boolean
}

/** Compares the schemas both ways. A refusal `breaks` only if a payload shows it, which the present schema has seen. */
export async function compareSchemas(
  old: RecordedMessage,
  present: PresentMessage,
  { fillsIn, isAccepted }: SchemaOptions,
): Promise<Difference[]> {
  const { schema, recorded } = present
  const ofOldReaders = gapsBetween(recorded.schema, old.schema, { fillsIn, isReaderNew: false })
  // A transform of the old form into a new one is how a field is renamed. Old readers cannot take the new form, so the
  // change fails anyway, and the transform is judged by its answers like other code.
  const isConversion = ({ newTransform, path }: Gap): boolean =>
    newTransform === true &&
    ofOldReaders.some((gap) => !gap.alters && !gap.newTransform && !gap.bound && isWithin(gap.path, path))
  const ofOldWriters = gapsBetween(old.schema, recorded.schema, { fillsIn, isReaderNew: true }).filter(
    (gap) => !isConversion(gap),
  )

  async function ofOldWriter(payload: Value, isKnown = false): Promise<Witness | undefined> {
    if (!schema.canCarry(payload) || !(isKnown || accepts(old.schema, payload))) return undefined
    const parsed = await schema.parse(payload)
    // An asynchronous schema may refuse for want of a server.
    if (parsed?.valid !== false || (schema.asynchronous && accepts(schema.shape, payload) !== false)) return undefined
    return { payload, refusal: parsed.problem }
  }

  async function ofNewWriter(given: Value): Promise<Witness | undefined> {
    const payload = await schema.sent(given)
    // If the present shape is wrong about the payload, as another library's JSON Schema can be, so may the old one be.
    if (payload === undefined || accepts(schema.shape, payload) === false) return undefined
    return accepts(old.schema, payload) === false ? { payload } : undefined
  }

  async function compare(
    affects: Direction,
    writer: RecordedMessage,
    found: readonly Gap[],
    verify: typeof ofOldWriter,
  ): Promise<Difference[]> {
    const samples = writer.samples.filter(({ refused }) => !refused).map(({ payload }) => payload)
    const all = found.filter(({ alters }) => !alters)
    const gaps = all.filter((gap) => !isAccepted(affects, problemOf(gap)))
    const certain = gaps.filter(({ absent }) => !(absent && fillsIn))
    let witness = await firstOf(suspectsOf(certain), verify)
    // The samples also show what the shapes cannot, such as code that a library does not mention.
    if (all.length === certain.length) witness ??= await firstOf(samples, (payload) => verify(payload, true))
    const hidden = witness && { path: 'payload', text: 'the reader refuses a payload that the writer sends' }
    const problems = gaps.length > 0 ? gaps.map(problemOf) : hidden && !isAccepted(affects, hidden) ? [hidden] : []
    if (problems.length === 0) return []
    return [{ topic: 'schema', verdict: witness ? 'breaks' : 'cannot-tell', affects, problems, ...witness }]
  }

  async function alterations(affects: Direction, found: readonly Gap[]): Promise<Difference[]> {
    const gaps = found.filter(({ alters }) => alters)
    if (gaps.length === 0) return []
    const sure = gaps.filter(({ alters }) => alters === 'sure')
    const witness = await firstOf(suspectsOf(sure), async (payload) =>
      schema.canCarry(payload) && (await schema.parse(payload))?.valid ? { payload } : undefined,
    )
    const verdict = sure.length > 0 ? 'breaks' : 'cannot-tell'
    return [{ topic: 'output', verdict, affects, problems: gaps.map(problemOf), ...witness }]
  }

  return [
    ...(await compare('old-writers', old, ofOldWriters, ofOldWriter)),
    ...(await alterations('old-writers', ofOldWriters)),
    ...(await compare('old-readers', recorded, ofOldReaders, ofNewWriter)),
    ...(await alterations('old-readers', ofOldReaders)),
  ]
}

function isWithin(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`)
}

function problemOf({ path, problem }: Gap): Problem {
  return { path: `payload${path}`, text: problem }
}

function* suspectsOf(gaps: readonly Gap[]): Generator<Value> {
  for (const seed of SEEDS) for (const gap of gaps) yield* distinct(gap.suspects(new Sampler(seed)))
}

async function firstOf(
  payloads: Iterable<Value>,
  verify: (payload: Value) => Promise<Witness | undefined>,
): Promise<Witness | undefined> {
  let tries = 0
  for (const payload of payloads) {
    const witness = await verify(payload)
    if (witness !== undefined || ++tries === MAX_TRIES) return witness
  }
  return undefined
}
