import type { Contract } from '../contracts/contract.js'
import { deferred, type Deferred } from '../support/async.js'
import { unsendable } from './errors.js'

export interface SendBufferLimits {
  readonly messages: number
  readonly bytes: number
}

/** Counts the sends that have not settled, and refuses a send beyond the limits. */
export class SendBuffer {
  private messages = 0
  private bytes = 0
  private emptied: Deferred<void> | undefined

  constructor(private readonly limits: SendBufferLimits) {}

  reserve(contract: Contract, bytes: number): void {
    if (this.messages >= this.limits.messages || this.bytes + bytes > this.limits.bytes) {
      const problem = `${this.messages} sends of ${this.bytes} bytes are already waiting`
      throw unsendable('SEND_BUFFER_FULL', contract, `${problem}. Await some of them, or raise sendBuffer`)
    }
    this.messages++
    this.bytes += bytes
  }

  free(bytes: number): void {
    this.messages--
    this.bytes -= bytes
    if (this.messages > 0) return
    this.emptied?.resolve()
    this.emptied = undefined
  }

  /** Resolves when no send is waiting. */
  async empty(): Promise<void> {
    if (this.messages > 0) await (this.emptied ??= deferred()).promise
  }
}
