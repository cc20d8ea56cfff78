import { knownTime, lifetime } from '@waybill/core/transport'
import type { Cluster } from './cluster.js'
import { check, Code, except } from './errors.js'
import type { Line } from './line.js'
import { recordsOf, splitBatches, type Batch, type LogRecord } from './records.js'

const FETCH_BYTES = 1024 * 1024

/** The offsets of one partition from `from` to before `end`. */
interface Stretch {
  readonly topic: string
  readonly partition: number
  readonly from: number
  readonly end: number
}

/** The records of a stretch, over a socket of its own. It joins no group, so it leaves no trace. */
export async function* readLog(cluster: Cluster, stretch: Stretch): AsyncGenerator<LogRecord[]> {
  const life = lifetime(cluster.context.signal)
  const lines = new Map<number, Line>()
  const lineFor = (node: number): Line => {
    const line = lines.get(node) ?? cluster.lineTo(node, life.signal)
    lines.set(node, line)
    return line
  }
  try {
    for (let { from } = stretch; from < stretch.end;) {
      const batches = await fetchBatches(cluster, { ...stretch, from }, FETCH_BYTES, lineFor)
      yield batches.flatMap(recordsOf).filter(({ offset }) => offset >= from && offset < stretch.end)
      from = batches.at(-1)?.next ?? stretch.end
    }
  } finally {
    life.abort()
  }
}

/** When the first record of a stretch that is not empty was written. `undefined`: it does not say, or has just expired. */
export async function firstTimeOf(cluster: Cluster, stretch: Stretch): Promise<number | undefined> {
  // However little is asked for, the broker returns one whole batch.
  const [batch] = (await fetchBatches(cluster, stretch, 1).catch(except(Code.OFFSET_OUT_OF_RANGE))) ?? []
  // A marker or an aborted record counts as lag until a consumer passes it, so its time counts too.
  const records = batch === undefined ? [] : recordsOf({ ...batch, visible: true })
  const { createdAt = -1 } = records.find(({ offset }) => offset >= stretch.from) ?? {}
  return knownTime(createdAt)
}

function fetchBatches(
  cluster: Cluster,
  { topic, partition, from }: Stretch,
  maxBytes: number,
  lineFor?: (node: number) => Line,
): Promise<Batch[]> {
  const request = { maxWaitTime: 0, maxBytes, partitions: [{ topic, partition, from, maxBytes }] }
  return cluster.patiently(async () => {
    const batches = await cluster.askLeader(
      topic,
      partition,
      async (broker) => {
        const fetched = (await broker.fetch(request)).topics[0]?.partitions[0]
        check(fetched?.errorCode ?? 0, `topic ${topic}`)
        return fetched === undefined ? [] : splitBatches(fetched)
      },
      lineFor,
    )
    // A broker that is throttling us, or has only just become the leader, answers with nothing.
    if (batches.length === 0) throw new Error(`Kafka returned nothing at offset ${from} of ${topic}`)
    return batches
  })
}
