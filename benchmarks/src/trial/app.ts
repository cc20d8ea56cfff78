// The application that a trial gives to the `waybill` command. It reports the command's peak memory on descriptor 3.
import { writeSync } from 'node:fs'
import { createBus, transportFromUrl } from 'waybill'
import { SERVICE } from '../contestants/envelope.js'
import { payCommand } from '../contestants/waybill.js'
import { watchLiveMemory, watchMemory } from './memory.js'

const peakMb = globalThis.gc === undefined ? watchMemory() : watchLiveMemory(() => globalThis.gc?.())
process.on('exit', () => writeSync(3, String(peakMb())))

const { BENCH_URL = '', BENCH_NAMESPACE } = process.env
const bus = createBus({ service: SERVICE, namespace: BENCH_NAMESPACE, transport: await transportFromUrl(BENCH_URL) })
bus.handle(payCommand(), { delivery: 'at-least-once' }, () => undefined)

export default bus
