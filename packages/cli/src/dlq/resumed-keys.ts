import type { DeadLetter } from '@waybill/core'
import { counted } from '@waybill/operator'

/** Counts the parked keys that a purge resumes. */
export class ResumedKeys {
  private readonly parkedByKey = new Map<string | undefined, number>()

  add({ key, parked }: DeadLetter): void {
    if (parked !== undefined) this.parkedByKey.set(key, parked)
  }

  /** `undefined` if no letter parks its key. */
  get notice(): string | undefined {
    const { size } = this.parkedByKey
    if (size === 0) return undefined
    const messages = [...this.parkedByKey.values()].reduce((sum, each) => sum + each)
    return `This purge resumes ${counted(size, 'parked key')}: ${counted(messages, 'waiting message')} will run without what it deletes.`
  }
}
