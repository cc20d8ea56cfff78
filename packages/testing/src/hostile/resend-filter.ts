import { deduplicationIdOf, type Channel, type Connection, type Message, type SendResult } from '@waybill/core/internal'

/**
 * Drops what a handler sends again in a rerun, as JetStream would. Hostile mode already repeats messages for each
 * handler downstream. Resends on top of that would multiply along a chain, and would make an at-most-once handler run
 * twice.
 */
export class ResendFilter {
  private readonly originals = new Map<string, Promise<readonly SendResult[]>>()

  async send(real: Connection, channel: Channel, batch: readonly Message[]): Promise<readonly SendResult[]> {
    const results = await Promise.all(batch.map((message) => this.sendOne(real, channel, message)))
    return results.flat()
  }

  /** Call it at a redrive or a rewind, after which a handler's sends must be stored again. */
  forget(): void {
    this.originals.clear()
  }

  private async sendOne(real: Connection, channel: Channel, message: Message): Promise<readonly SendResult[]> {
    if (message.causationId === undefined || channel.addressed) return real.send(channel, [message])
    const identity = JSON.stringify([channel.name, deduplicationIdOf(message, channel), message.causationId])
    const original = this.originals.get(identity) ?? real.send(channel, [message])
    this.originals.set(identity, original)
    let results: readonly SendResult[] = []
    try {
      return (results = await original)
    } finally {
      if (results[0]?.status !== 'stored') this.originals.delete(identity)
    }
  }
}
