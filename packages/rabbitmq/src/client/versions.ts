import { WaybillError } from 'waybill/transport'

/** Older brokers requeue the messages of a channel's consumers in no order, so a scan would shuffle the dead letters. */
const OLDEST = '4.1.1'
const OLDEST_TESTED = '4.1.3'

export function checkVersion(version: string): void {
  if (version.localeCompare(OLDEST, 'en', { numeric: true }) >= 0) return
  const problem = `This broker is RabbitMQ ${version}, which can reorder the messages that are given back to it`
  throw new WaybillError(
    'UNSUPPORTED',
    `${problem}. Waybill refuses any before ${OLDEST}. Use ${OLDEST_TESTED} or newer.`,
  )
}
