import type { Intake } from 'waybill/transport'
import type { Client } from '../client/client.js'
import type { ConsumerInfo } from '../client/types.js'
import { findStream } from '../topology/streams.js'

/**
 * Reports durables that stand past the end of their stream. A server before 2.14 leaves them there when a power cut or a
 * full disk has taken the stream's newest messages, and then skips the new messages that get those sequences.
 */
export async function reportPastEnd(client: Client, durables: readonly ConsumerInfo[], intake: Intake): Promise<void> {
  for (const name of new Set(durables.map(({ stream_name }) => stream_name))) {
    const positions = durables.flatMap(({ stream_name, delivered }) =>
      stream_name === name ? delivered.stream_seq : [],
    )
    const position = Math.max(...positions)
    if (position === 0) continue
    // The stream is read after its durables, so that another worker's progress cannot look like this.
    const stream = await findStream(client, name)
    // With replicas, the node that answers for the stream may lag behind the one that answered for a durable.
    if (stream?.config.num_replicas !== 1 || stream.state.last_seq >= position) continue
    const detail = `the stream ${name} has lost its newest messages, and the server will skip new ones up to the sequence ${position}`
    client.context.logger.error({ stream: name }, `After a power cut or a full disk, ${detail}.`)
    intake.gap(detail)
  }
}
