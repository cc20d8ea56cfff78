// A process that starts a bus, idles, stops it and prints the sockets and timers that are left.
import { createBus } from '@waybill/core'
import { setTimeout as delay } from 'node:timers/promises'
import { AT_LEAST_ONCE, itemCommand } from './data.js'
import { transportOf, type Address } from './target.js'

const { address, namespace } = JSON.parse(process.env.WAYBILL_PROCESS_CONFIG ?? '') as {
  address: Address
  namespace: string
}
const bus = createBus({ service: 'idler', namespace, transport: await transportOf(address) })
bus.handle(itemCommand(), AT_LEAST_ONCE, () => undefined)
await bus.start()
await delay(1000)
await bus.stop()

// A destroyed socket is listed until the event loop has closed it.
await delay(100)
setImmediate(() => {
  console.log(
    'holds',
    process.getActiveResourcesInfo().filter((kind) => /TCP|TLS|Timeout/.test(kind)),
  )
})
