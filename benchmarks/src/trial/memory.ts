import { GCProfiler, getHeapStatistics, setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

const SAMPLE_EVERY_MS = 20
const COLLECT_EVERY_MS = 250

/** Samples the resident set. The peak that the system records is of no use, since a child inherits its parent's. */
export function watchMemory(): () => number {
  return peakMbOf(() => process.memoryUsage.rss(), SAMPLE_EVERY_MS)
}

/** Samples the heap and buffers that outlive a full collection, which leaves out garbage that V8 has not yet collected. */
export function watchLiveMemory(collect: () => void): () => number {
  return peakMbOf(() => liveBytes(collect), COLLECT_EVERY_MS)
}

/** The heap and buffers that outlive a full collection now, in a process that has no `--expose-gc`. */
export function liveMb(): number {
  setFlagsFromString('--expose-gc')
  return liveBytes(runInNewContext('gc') as () => void) / 1e6
}

function liveBytes(collect: () => void): number {
  // Buffers are freed in the background, and the next collection waits for that.
  collect()
  collect()
  const { heapUsed, external } = process.memoryUsage()
  return heapUsed + external
}

function peakMbOf(bytes: () => number, everyMs: number): () => number {
  let peak = 0
  const sample = (): number => (peak = Math.max(peak, bytes() / 1e6))
  // The pause counts from a sample's end, so that slow samples cannot starve the work.
  const timer = setTimeout(() => {
    sample()
    timer.refresh()
  }, everyMs).unref()
  return sample
}

/** The bytes that `work` allocates on V8's heap: what the heap grows by, and what each collection frees meanwhile. */
export async function allocatedBy(work: () => Promise<unknown>): Promise<number> {
  const collections = new GCProfiler()
  collections.start()
  const before = getHeapStatistics().used_heap_size
  await work()
  const growth = getHeapStatistics().used_heap_size - before
  const freed = collections
    .stop()
    .statistics.map(
      ({ beforeGC, afterGC }) => beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize,
    )
  return freed.reduce((sum, bytes) => sum + bytes, growth)
}
