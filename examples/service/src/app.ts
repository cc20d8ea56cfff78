// One service's bus with its handlers, not yet started. worker.ts runs it, and `waybill --app src/app.ts` looks at it.
import { busOf } from './bus.js'
import { config } from './config.js'
import { Orders, PaymentReceived, PostEntry, RefundPayment } from './contracts.js'
import { pool } from './database.js'
import { orders } from './services/orders.js'
import { payments } from './services/payments.js'
import { warehouse } from './services/warehouse.js'

const SERVICES = {
  orders: { register: orders, sends: [Orders, RefundPayment] },
  payments: { register: payments, sends: [PaymentReceived, PostEntry] },
  warehouse: { register: warehouse, sends: [] },
}

if (config.SERVICE === undefined) throw new Error('Set SERVICE to orders, payments or warehouse')
const { register, sends } = SERVICES[config.SERVICE]
const bus = await busOf(config.SERVICE, sends)
register(bus, pool)

export default bus
