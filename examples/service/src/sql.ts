/** What a transaction of `pg` and one of PGlite have in common, so that the services can be tested with no server. */
export interface Sql {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>
}
