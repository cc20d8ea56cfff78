import { pool } from './database.js'
import { serve } from './serve.js'
import { transferRoutes } from './transfers.js'

await serve({
  defaultPort: 8080,
  routes: transferRoutes,
  // While only the broker is down the bus is unhealthy, but the outbox still takes commands. So the API stays ready.
  isReady: async ({ status }) => status === 'healthy' || (status === 'unhealthy' && (await databaseAnswers())),
})

function databaseAnswers(): Promise<boolean> {
  return pool.query('select').then(
    () => true,
    () => false,
  )
}
