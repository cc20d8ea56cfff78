import { createBus, transportFromUrl, type Contract, type TransactionalBus } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { config } from './config.js'
import { pool } from './database.js'
import type { Sql } from './sql.js'

/** `sends` is set up at the start, and is part of what `waybill topology` shows. */
export async function busOf(service: string, sends: Contract[]): Promise<TransactionalBus<Sql>> {
  const transport = await transportFromUrl(config.BROKER_URL)
  return createBus({ service, namespace: config.NAMESPACE, transport, store: postgresStore(pool), sends })
}
