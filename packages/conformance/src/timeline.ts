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

/** A timeline is read by a person, and is stored for every case that fails. */
export const MAX_STEPS = 60

/** Stands for the steps that a timeline has no room for. */
export function omitted(count: number, atMs: number): TimelineEntry {
  return { atMs, actor: 'case', type: 'omitted', subject: `${count} ${count === 1 ? 'step' : 'steps'}` }
}

/** Whether the case did this to the broker or a worker, as opposed to observing it. */
export function isFault({ type }: TimelineEntry): boolean {
  return type === 'fault' || type === 'gave-up'
}

export function lineOf({ atMs, actor, type, subject }: TimelineEntry): string {
  return `  ${String(atMs).padStart(6)} ms  ${actor.padEnd(9)} ${type.padEnd(13)} ${subject}`
}
