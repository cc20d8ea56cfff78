// npm start                      changes from one memory broker to another
// npm start -- FROM_URL TO_URL   changes from the first broker to the second
// npm start -- URL               stays on one broker
// npm start -- --ui              opens the dashboard on a shop with traffic and faults, in memory
import { transportFromUrl, WaybillError } from 'waybill'
import { tell } from './story.js'

const urls = process.argv.slice(2)
const from = urls[0] ?? 'memory://old'
const to = urls.length === 0 ? 'memory://new' : urls[1]

try {
  const wantsDashboard = urls.includes('--ui')
  if (urls.length > (wantsDashboard ? 1 : 2)) {
    throw new WaybillError('INVALID_OPTIONS', 'Usage: npm start -- [FROM_URL [TO_URL]], or npm start -- --ui')
  }
  if (wantsDashboard) await import('../dashboard/main.js')
  else {
    const right = await tell(await transportFromUrl(from), to === undefined ? undefined : await transportFromUrl(to))
    process.exitCode = right ? 0 : 1
  }
} catch (error) {
  if (!(error instanceof WaybillError)) throw error
  console.error(`${error.code}: ${error.message}`)
  process.exitCode = 1
}
