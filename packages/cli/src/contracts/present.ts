import type { Codec, Contract } from '@waybill/core'
import { isChannel, isQuery } from '@waybill/core/internal'
import { setTimeout } from 'node:timers/promises'
import { PAYLOAD, REPLY, type History, type RecordedMessage, type Sample, type Version } from './history.js'
import { LiveSchema } from './live-schema.js'
import { outlineOf } from './outline.js'
import { inRun } from './shapes/conditions.js'
import { Sampler } from './shapes/sampler.js'
import type { Shape } from './shapes/shape.js'
import { holds, revive, valueOf, type Value } from './shapes/value.js'

/** The functions of a contract that give a string for a payload. */
export const FUNCTIONS = ['orderBy', 'id'] as const
export type FunctionName = (typeof FUNCTIONS)[number]

/** The outline of a function that gives another answer in each call. */
export const VARIES = 'varies'

const SEEDS = 48
const MAX_SAMPLES = 16
const MAX_SAMPLE_LENGTH = 20_000

/** One definition of a contract in the application as it is now. */
export interface Present extends Pick<History, 'name' | 'kind'> {
  readonly settings: Omit<Version, 'version' | 'accepted' | 'messages'>
  readonly messages: Readonly<Record<string, PresentMessage>>
}

export interface PresentMessage {
  readonly contract: Contract
  readonly schema: LiveSchema
  /** What a snapshot would hold of it. */
  readonly recorded: RecordedMessage
}

/** `whole` is never one type of a channel. */
export async function presentOf(whole: Contract): Promise<Present> {
  const { name, durability, partitions } = whole
  const labelled: [string, Contract][] = isChannel(whole)
    ? Object.values(whole.types).map((type) => [type.type, type])
    : [[PAYLOAD, whole]]
  if (isQuery(whole)) {
    labelled.push([REPLY, { ...whole, schema: whole.reply, codec: undefined, orderBy: undefined, id: undefined }])
  }
  const messages = await Promise.all(labelled.map(async ([label, each]) => [label, await messageOf(each)] as const))
  const existing = whole.existing?.toSorted((a, b) => (a.transport < b.transport ? -1 : 1)).map(valueOf)
  return {
    name,
    kind: isQuery(whole) ? 'query' : isChannel(whole) ? `${whole.kind} channel` : whole.kind,
    settings: {
      durability,
      partitions,
      existing: existing?.length ? existing : undefined,
      typeHeader: isChannel(whole) ? whole.typeHeader : undefined,
    },
    messages: Object.fromEntries(messages),
  }
}

/** What the contract's functions give for a payload. They get one that the schema refuses as it is. */
export async function answersFor(
  { contract, schema }: Pick<PresentMessage, 'contract' | 'schema'>,
  payload: Value,
  run = 0,
): Promise<Sample> {
  const parsed = await schema.parse(payload, run)
  const answerOf = (name: FunctionName): string | null | undefined => {
    if (contract[name] === undefined) return undefined
    try {
      const answer: unknown = inRun(run, () => contract[name]?.(parsed?.valid ? parsed.value : revive(payload)))
      return typeof answer === 'string' ? answer : null
    } catch {
      return null
    }
  }
  return { payload, refused: parsed?.valid ? undefined : true, orderBy: answerOf('orderBy'), id: answerOf('id') }
}

async function messageOf(contract: Contract): Promise<PresentMessage> {
  const schema = new LiveSchema(contract)
  const hasFunctions = FUNCTIONS.some((name) => contract[name] !== undefined)
  const payloads = await payloadsOf(schema, hasFunctions)
  const observe = async (run: number): Promise<{ samples: Sample[]; outlines: (string | undefined)[] }> => ({
    samples: await Promise.all(payloads.map((payload) => answersFor({ contract, schema }, payload, run))),
    outlines: FUNCTIONS.map(
      (name) => contract[name] && outlineOf((payload) => inRun(run, () => contract[name]?.(payload))),
    ),
  })
  const first = await observe(0)
  // An answer that comes from chance or the clock must not be recorded, or an unchanged project would fail.
  const second = hasFunctions ? await setTimeout(2).then(() => observe(1)) : first
  const [orderBy, id] = first.outlines.map((outline, at) => (outline === second.outlines[at] ? outline : VARIES))
  const samples = first.samples
    .map((sample, at) => {
      const steady = (name: FunctionName): Sample['id'] =>
        sample[name] === second.samples[at]?.[name] ? sample[name] : null
      return { ...sample, orderBy: steady('orderBy'), id: steady('id') }
    })
    .filter((sample) => !sample.refused || FUNCTIONS.some((name) => typeof sample[name] === 'string'))
  return { contract, schema, recorded: { codec: recordOf(contract.codec), orderBy, id, schema: schema.shape, samples } }
}

/** A few of each style, and for a key or an id one more for each branch and enum value that those leave out. */
async function payloadsOf(schema: LiveSchema, hasFunctions: boolean): Promise<Value[]> {
  const payloads: Value[] = []
  const taken = new Map<Shape, Set<number>>()
  for (let seed = 0; seed < (hasFunctions ? SEEDS : 4) && payloads.length < MAX_SAMPLES; seed++) {
    const sampler = new Sampler(seed)
    const made = sampler.sample(schema.shape)
    const isNew = sampler.choices.some(([shape, choice]) => !taken.get(shape)?.has(choice))
    if (made === undefined || (seed >= 4 && !isNew) || JSON.stringify(made).length > MAX_SAMPLE_LENGTH) continue
    const sent = await schema.sent(made)
    // A schema of which nothing is known refuses what is made up, and that says nothing of its key.
    const payload = sent === undefined && typeof made === 'object' ? made : sent
    for (const [shape, choice] of sampler.choices) taken.set(shape, (taken.get(shape) ?? new Set()).add(choice))
    if (payload !== undefined && !holds(payloads, payload)) payloads.push(payload)
  }
  return payloads
}

/** The codec is never called, since it may register its schema with a registry. */
function recordOf(codec: Codec | undefined): RecordedMessage['codec'] {
  const definition = codec?.layout?.definition
  const layout = definition === undefined ? undefined : (JSON.parse(JSON.stringify(definition)) as Value)
  return codec && { contentType: codec.contentType, layout }
}
