import { fingerprintBefore, type KafkaClient } from '../../client/index.js'
import { furthestOf, type Checkpoint } from './checkpoint.js'
import { addFingerprint } from './fingerprints.js'

/**
 * Gives each checkpoint of a topic that has no fingerprint one of the batch before its position. A log that changes
 * before the first record is read is then noticed too.
 */
export function withFingerprints(
  client: KafkaClient,
  topic: string,
  checkpoints: readonly Checkpoint[],
): Promise<Checkpoint[]> {
  return Promise.all(
    checkpoints.map(async (checkpoint, partition) => {
      const [fingerprints, furthest] = [[...(checkpoint.fingerprints ?? [])], furthestOf(checkpoint)]
      if (fingerprints.length > 0 || furthest === 0) return checkpoint
      const fingerprint = await client.retry(() => fingerprintBefore(client.logs, { topic, partition }, furthest))
      if (fingerprint !== undefined) addFingerprint(fingerprints, fingerprint)
      return { ...checkpoint, fingerprints }
    }),
  )
}
