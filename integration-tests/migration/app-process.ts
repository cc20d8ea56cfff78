// A worker or a sender, which a run directs over IPC.
import { inspect } from 'node:util'
import type { Bus } from 'waybill'
import { Application } from './application.js'
import type { ChildMessage, Order, ParentMessage, Role, Settings } from './protocol.js'

const [settings, role, name] = JSON.parse(process.argv[2] ?? '') as [Settings, Role, string]
const toParent = (message: ChildMessage): void => void process.send?.(message)
const application = new Application(settings, name, (created, side) => toParent({ created, side }))
let bus: Bus | undefined

async function carryOut(order: Order): Promise<void> {
  if ('send' in order) {
    if (bus === undefined) throw new Error('Nothing is deployed.')
    return application.send(bus, order.send)
  }
  await bus?.stop()
  bus = await application.bus(role, order.release)
  bus.on('order-risk', (risk) => toParent({ risk: JSON.stringify(risk) }))
  await bus.start()
}

process.on('message', ({ call, ...order }: ParentMessage) => {
  carryOut(order).then(
    () => toParent({ call }),
    (error: unknown) => toParent({ call, error: inspect(error) }),
  )
})
// The channel closes when the run dies.
process.on('disconnect', () => process.exit())
