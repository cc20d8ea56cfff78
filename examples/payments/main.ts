// npm start                      changes from one memory broker to another
// npm start -- FROM_URL TO_URL   changes from the first broker to the second
// npm start -- URL               stays on one broker
import { transportFromUrl, WaybillError } from 'waybill'
import { tell } from './story.js'

const urls = process.argv.slice(2)
const from = urls[0] ?? 'memory://old'
const to = urls.length === 0 ? 'memory://new' : urls[1]

try {
  if (urls.length > 2) throw new WaybillError('INVALID_OPTIONS', 'Usage: npm start -- [FROM_URL [TO_URL]]')
  const right = await tell(await transportFromUrl(from), to === undefined ? undefined : await transportFromUrl(to))
  process.exitCode = right ? 0 : 1
} catch (error) {
  if (!(error instanceof WaybillError)) throw error
  console.error(`${error.code}: ${error.message}`)
  process.exitCode = 1
}
