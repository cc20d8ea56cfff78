/** The exit codes of every command. */
export const EXIT = {
  ok: 0,
  /** It ran, and what it checked does not hold. */
  failed: 1,
  /** It could not run: bad arguments, a missing client, a broker that does not answer. */
  unable: 2,
  interrupted: 130,
} as const

export type ExitCode = (typeof EXIT)[keyof typeof EXIT]
