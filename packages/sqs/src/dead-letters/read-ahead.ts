import type { StoredLetter } from 'waybill/transport'

const MAX_BYTES = 16 * 1024 * 1024
/** A rough allowance for a dead letter's metadata. */
const METADATA_BYTES = 2048

/** SQS shows dead letters in no fixed order, so a scan collects them here to sort them by `positionOf`. */
export class ReadAhead<Letter extends StoredLetter> {
  private readonly byRef = new Map<string, { readonly letter: Letter; position: string }>()
  private bytes = 0

  get isFull(): boolean {
    return this.bytes >= MAX_BYTES
  }

  add(letter: Letter, position: string): void {
    this.byRef.set(letter.message.failure.ref, { letter, position })
    this.bytes += letter.message.body.length + METADATA_BYTES
  }

  /** A write that was repeated can land after the key's next dead letter, so the earlier of two positions counts. */
  addDuplicate(ref: string, position: string): void {
    const first = this.byRef.get(ref)
    if (first !== undefined && position < first.position) first.position = position
  }

  /** Removes all dead letters, and returns them oldest first. */
  take(): (Letter & { readonly position: string })[] {
    const letters = [...this.byRef.values()].map(({ letter, position }) => ({ ...letter, position }))
    this.byRef.clear()
    this.bytes = 0
    return letters.sort((a, b) => Number(a.position > b.position) - Number(a.position < b.position))
  }
}
