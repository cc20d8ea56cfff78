// A worker that dies in its handler, while it holds the dedupe claim.
import { Redis } from 'ioredis'
import { command, createBus } from 'waybill'
import { memory } from 'waybill/memory'
import { redisDedupe } from 'waybill/redis'
import { z } from 'zod'

const [url = '', namespace] = process.argv.slice(2)
const Charge = command('bank.charge', { schema: z.object({ n: z.int() }) })
const bus = createBus({ service: 'bank', namespace, transport: memory() })
const dedupe = redisDedupe(new Redis(url), { ttlMs: 60_000, leaseMs: 600_000, timeoutMs: 20_000 })
bus.handle(Charge, { delivery: 'at-least-once', dedupe }, () => process.kill(process.pid, 'SIGKILL'))
await bus.start()
await bus.send(Charge, { n: 1 }, { id: 'charge-1' })
