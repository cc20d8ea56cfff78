import { expect, it } from 'vitest'
import { murmur2, partitionFor } from './partition.js'

// The hashes are those that Apache Kafka's UtilsTest.testMurmur2 expects.
it.each([
  ['21', -973932308],
  ['foobar', -790332482],
  ['a-little-bit-long-string', -985981536],
  ['a-little-bit-longer-string', -1486304829],
  ['lkjh234lh9fiuh90y23oiuhsafujhadof229phr9h19h89h8', -58897971],
  ['abc', 479470107],
])('puts %s where the Java client does', (key, hash) => {
  expect(murmur2(Buffer.from(key))).toBe(hash)
  const positive = hash < 0 ? hash + 2 ** 31 : hash
  for (const partitions of [1, 7, 12, 256]) expect(partitionFor(key, partitions)).toBe(positive % partitions)
})
