// A worker with default settings, in a process of its own, so that a case can count its sockets or kill it.
import { createBus } from '@waybill/core'
import { ignore } from '@waybill/core/internal'
import { openSync, writeSync } from 'node:fs'
import { setImmediate } from 'node:timers/promises'
import { contractOf, type CostConfig, type Request, type Status } from './cases/costs/protocol.js'
import { meterSockets } from './cases/costs/socket-meter.js'
import { AT_LEAST_ONCE, type Item } from './data.js'
import { transportOf } from './target.js'
import { gate } from './wait.js'

const { address, namespace, flavour, names, holds, crash } = JSON.parse(
  process.env.WAYBILL_PROCESS_CONFIG ?? '',
) as CostConfig
const readMeter = meterSockets()
const effects = crash && openSync(crash.effectsPath, 'a')
const stopping = gate()
let taken = 0

function report(): void {
  const status: Status = { ...readMeter(), taken, atMs: performance.now() }
  process.send?.(status, undefined, undefined, ignore)
}

async function handle({ n }: Item): Promise<void> {
  // Without a turn of the event loop, every effect would come before even an acknowledgement that was sent too early.
  await setImmediate()
  if (taken++ === crash?.after) process.kill(process.pid, 'SIGKILL')
  // A write to a file is done when it returns, so the kill cannot lose the record of an effect.
  if (effects !== undefined) writeSync(effects, `${n}\n`)
  else report()
  if (holds) await stopping.opened
}

const bus = createBus({ service: 'worker', namespace, transport: await transportOf(address) })
const contracts = names.map((name) => contractOf(flavour, name))
for (const contract of contracts) bus.handle(contract, AT_LEAST_ONCE, handle)

async function execute(request: Request): Promise<void> {
  if (request === 'send') await Promise.all(contracts.map((contract) => bus.send(contract, { n: 0 })))
  if (request === 'stop') {
    stopping.open()
    await bus.stop()
    process.exit(0)
  }
  report()
}

process.on('message', (request: Request) => void execute(request))
// The case has died.
process.on('disconnect', () => process.exit(1))
await bus.start()
report()
