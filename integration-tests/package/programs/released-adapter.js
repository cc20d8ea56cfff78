// Runs a failing handler on the adapter at a path, and prints its attempts and its dead letter.
import { argv, stdout } from 'node:process'
import { command, createBus } from 'waybill'
import { parseBrokerUrl } from 'waybill/transport'
import { z } from 'zod'

const { fromUrl } = await import(argv[2])
const Charge = command('charge', { schema: z.int() })
const logger = { debug() {}, info() {}, warn() {}, error() {} }
const bus = createBus({ service: 'shop', transport: await fromUrl(parseBrokerUrl('tiny://')), logger })
bus.handle(Charge, { delivery: 'at-least-once', retry: { attempts: 2, delayMs: 1 } }, (_, { attempt }) => {
  stdout.write(`attempt ${attempt}\n`)
  throw new Error('declined')
})
bus.on('dead-lettered', () => {
  stdout.write('dead letter\n')
  return bus.stop()
})
await bus.start()
await bus.send(Charge, 5)
