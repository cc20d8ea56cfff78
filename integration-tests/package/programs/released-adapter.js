/* global console, process */
import { command, createBus } from 'waybill'
import { parseBrokerUrl } from 'waybill/transport'
import { z } from 'zod'

const { fromUrl } = await import(process.argv[2])
const Charge = command('charge', { schema: z.int() })
const logger = { debug() {}, info() {}, warn() {}, error() {} }
const bus = createBus({ service: 'shop', transport: await fromUrl(parseBrokerUrl('tiny://')), logger })
bus.handle(Charge, { delivery: 'at-least-once', retry: { attempts: 2, delayMs: 1 } }, (_, { attempt }) => {
  console.log(`attempt ${attempt}`)
  throw new Error('declined')
})
bus.on('dead-lettered', () => {
  console.log('dead letter')
  return bus.stop()
})
await bus.start()
await bus.send(Charge, 5)
