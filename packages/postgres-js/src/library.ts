/** What Waybill uses of postgres.js 3 and 4. The fields of `Query` are not part of its public types. */

export interface Sql {
  (...args: unknown[]): unknown
  unsafe(text: string, values?: unknown, options?: object): Query
}

export interface Reserved extends Sql {
  release(): void
}

export interface PoolSql extends Sql {
  readonly options: {
    readonly max: number
    readonly fetch_types: boolean
    onclose?: ((id: number) => void) | undefined
    readonly transform: Record<'column' | 'row', { readonly from?: ((name: string) => string) | undefined }>
  }
  reserve(): Promise<Reserved>
}

export interface Result extends Array<unknown> {
  readonly command: string
  readonly count: number | null
  readonly columns: readonly { readonly name: string; readonly type: number }[] | null
}

/** A statement, which is sent when it is first awaited. Several statements in one text give a list of results. */
export interface Query extends Promise<Result | Result[]> {
  strings: readonly string[]
  readonly args: readonly unknown[]
  /** Sends the statement. */
  handler: (query: Query) => void
  resolve: (result: unknown) => void
  reject: (error: unknown) => void
  readonly cursorFn?: unknown
  /** From version 4.1: the statements of a batch. */
  readonly parts?: readonly Query[]
  /** Only in version 4. It throws if the statement cannot be built. */
  readonly text?: string
  raw(): Query
  /** Version 3 returns nothing, and leaves a failure unhandled. */
  cancel(): Promise<void>
  /** From version 4.2. */
  transform?(enabled: false): Query
}

/** A reserved connection, in either version. */
export interface Reservation {
  readonly reserved: Reserved
  /** Set once `reserved` must not be used, if it does not refuse statements by itself. */
  readonly lost?: Error | undefined
  /** `destroy`: the connection may be in a transaction or in its `last` statement, and neither must go on. */
  end(destroy: boolean, last: Query | undefined): void
}
