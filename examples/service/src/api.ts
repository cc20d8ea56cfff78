import { busOf } from './bus.js'
import { ExpireOrder, Orders, RecordPayment } from './contracts.js'
import { pool } from './database.js'
import { shopRoutes } from './routes.js'
import { serve } from './serve.js'

const bus = await busOf('orders', [Orders, ExpireOrder, RecordPayment])

await serve(bus, {
  defaultPort: 8080,
  routes: shopRoutes(bus),
  // While only the broker is down the bus is unhealthy, but the outbox still takes messages. So the API stays ready.
  isReady: async ({ status }) => status === 'healthy' || (status === 'unhealthy' && (await databaseAnswers())),
})

function databaseAnswers(): Promise<boolean> {
  return pool.query('select').then(
    () => true,
    () => false,
  )
}
