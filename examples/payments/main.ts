// npm start [-- BROKER_URL]
import { transportFromUrl, WaybillError } from 'waybill'
import { tell } from './story.js'

try {
  const right = await tell(await transportFromUrl(process.argv[2] ?? 'memory://'))
  process.exitCode = right ? 0 : 1
} catch (error) {
  if (!(error instanceof WaybillError)) throw error
  console.error(`${error.code}: ${error.message}`)
  process.exitCode = 1
}
