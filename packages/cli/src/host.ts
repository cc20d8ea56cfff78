import type { Readable } from 'node:stream'

/** Where text goes. Without `hasColors` it is no terminal. */
export interface Screen extends Partial<Pick<NodeJS.WriteStream, 'hasColors' | 'columns' | 'rows' | 'isTTY'>> {
  write(chunk: string | Uint8Array, done?: (error?: Error | null) => void): unknown
}

/** All that a command takes from its process. */
export interface Host {
  readonly stdin: Readable & { readonly isTTY?: boolean }
  readonly stdout: Screen
  readonly stderr: Screen
  readonly env: NodeJS.ProcessEnv
  /** Milliseconds, for pacing. */
  now(): number
  /** From now on, Ctrl-C and SIGTERM print `notice` and abort the signal, where they would have ended the process. */
  interruption(notice?: string): AbortSignal
  /** Runs the user's file, and gives its exports, with the bus as `default`. */
  importApp(file: string): Promise<Readonly<Record<string, unknown>>>
}
