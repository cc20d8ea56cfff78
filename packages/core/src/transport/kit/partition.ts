const SEED = 0x9747b28c
const MULTIPLIER = 0x5bd1e995

/** The partition of a key, on every broker. It is the one that Kafka's Java client picks, and can never change. */
export function partitionFor(key: string, partitions: number): number {
  return (murmur2(Buffer.from(key)) & 0x7fffffff) % partitions
}

/** The 32-bit MurmurHash2 with Kafka's seed, as a signed integer. */
export function murmur2(bytes: Buffer): number {
  const tail = bytes.length % 4
  const whole = bytes.length - tail
  let hash = SEED ^ bytes.length
  for (let at = 0; at < whole; at += 4) {
    const word = Math.imul(bytes.readInt32LE(at), MULTIPLIER)
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER)
  }
  if (tail > 0) hash = Math.imul(hash ^ bytes.readUIntLE(whole, tail), MULTIPLIER)
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER)
  return hash ^ (hash >>> 15)
}
