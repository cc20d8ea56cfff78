/** One step in the history of a case that failed. */
export interface TimelineEntry {
  /** Since the case began. */
  readonly atMs: number
  /** The bus or process in which it happened. */
  readonly actor: string
  readonly type: string
  /** The message or fault that it is about. It can hold text from the broker. */
  readonly subject: string
}
