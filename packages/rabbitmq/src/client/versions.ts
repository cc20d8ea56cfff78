import { WaybillError } from '@waybill/core/transport'

/** Before it, a queue takes back what a channel's consumers held in no order, which shuffles the pages of a scan for good. */
const OLDEST = '4.1.1'

export function checkVersion(version: string): void {
  if (version.localeCompare(OLDEST, 'en', { numeric: true }) >= 0) return
  const problem = `This broker is RabbitMQ ${version}, which can reorder the messages that are given back to it`
  throw new WaybillError('UNSUPPORTED', `${problem}. Waybill needs ${OLDEST} or newer.`)
}
