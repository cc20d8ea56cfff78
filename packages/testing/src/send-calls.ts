import type { Contract } from '@waybill/core'
import { isMessageType, type Message } from '@waybill/core/internal'

/** A call of `send`, `publish` or `request` that has succeeded. */
export interface SendCall {
  readonly contract: Contract
  /** Kept only for a contract with a codec. */
  readonly payload: unknown
}

/** The sends that the application's code has made, without those that only hostile mode made it repeat. */
export class SendCalls {
  private readonly calls = new Map<string, SendCall[]>()

  static keyOf(contract: Contract, id: string): string {
    return JSON.stringify([contract.kind, isMessageType(contract) ? contract.type : contract.name, id])
  }

  add(id: string, call: SendCall): void {
    const key = SendCalls.keyOf(call.contract, id)
    const calls = this.calls.get(key) ?? []
    calls.push(call)
    this.calls.set(key, calls)
  }

  /** Those with the message's type and id, oldest first. */
  of(kind: Contract['kind'], { type, id }: Message): readonly SendCall[] {
    return this.calls.get(JSON.stringify([kind, type, id])) ?? []
  }
}
