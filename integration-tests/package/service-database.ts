import { randomBytes } from 'node:crypto'
import pg from 'pg'
import type { TestContext } from 'vitest'

interface TestDatabase {
  readonly database: pg.Client
  readonly url: string
  /** An outage for all but `database`, which spares the others on the shared server. */
  readonly setReachable: (reachable: boolean) => Promise<void>
}

/** A database that lasts as long as the test. */
export async function createDatabase({ onTestFinished }: TestContext, serverUrl: string): Promise<TestDatabase> {
  const name = `shop_${randomBytes(5).toString('hex')}`
  const url = new URL(`/${name}`, serverUrl).href
  const [server, database] = [new pg.Client(serverUrl), new pg.Client(url)]
  await server.connect()
  await server.query(`create database ${name}`)
  onTestFinished(async () => {
    await database.end()
    await server.query(`drop database ${name} with (force)`)
    await server.end()
  })
  await database.connect()

  async function setReachable(reachable: boolean): Promise<void> {
    await server.query(`alter database ${name} allow_connections ${String(reachable)}`)
    if (reachable) return
    const others = 'datname = current_database() and pid <> pg_backend_pid()'
    await database.query(`select pg_terminate_backend(pid) from pg_stat_activity where ${others}`)
  }
  return { database, url, setReachable }
}
