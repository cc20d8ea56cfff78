import { createBus, transportFromUrl } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { config } from './config.js'
import { MakeTransfer, TransferMade } from './contracts.js'
import { pool } from './database.js'

export const bus = createBus({
  service: 'bank',
  namespace: config.NAMESPACE,
  transport: await transportFromUrl(config.BROKER_URL),
  store: postgresStore(pool),
  sends: [MakeTransfer, TransferMade],
})
