/** Real client quotas, for a private broker. */
import { once } from 'node:events'
import { connect } from 'node:net'

type Quota = 'producer_byte_rate' | 'consumer_byte_rate' | 'request_percentage'

/**
 * Sets the quotas of one client id, and removes those that are `null`. The broker applies them a moment after it has
 * answered. This is version 0 of AlterClientQuotas, which kafkajs lacks.
 */
export async function setQuotas(
  port: number,
  clientId: string,
  quotas: Partial<Record<Quota, number | null>>,
): Promise<void> {
  const changes = Object.entries(quotas).map(([key, value]) => {
    const amount = Buffer.alloc(8)
    amount.writeDoubleBE(value ?? 0)
    return Buffer.concat([text(key), amount, Buffer.of(Number(value === null))])
  })
  const header = [Buffer.of(0, 49, 0, 0), int32(1), text('quotas')]
  const entity = [int32(1), text('client-id'), text(clientId)]
  const validateOnly = Buffer.of(0)
  const request = Buffer.concat([...header, int32(1), ...entity, int32(changes.length), ...changes, validateOnly])
  const socket = connect(port, '127.0.0.1')
  socket.write(Buffer.concat([int32(request.length), request]))
  const [reply] = (await once(socket, 'data')) as [Buffer]
  socket.destroy()
  // After the length, the correlation id, the throttle time and the number of entries.
  const errorCode = reply.readInt16BE(16)
  if (errorCode !== 0) throw new Error(`Kafka refused the quota with error ${errorCode}.`)
}

function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeInt32BE(value)
  return bytes
}

function text(value: string): Buffer {
  return Buffer.concat([int32(Buffer.byteLength(value)).subarray(2), Buffer.from(value)])
}
