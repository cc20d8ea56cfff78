import { hash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { isIPv6 } from 'node:net'
import { HttpError } from './http.js'

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]']

/** A name or an IP address as it stands in a URL. */
export function urlHostOf(host: string): string {
  return isIPv6(host) ? `[${host}]` : host
}

/** The name in a `Host` header, as browsers write it. `undefined` if the text is no host. */
export function hostnameOf(host: string): string | undefined {
  return /^[^\s/\\@?#]+$/.test(host) ? URL.parse(`http://${host}`)?.hostname : undefined
}

/**
 * Refuses a name that another site could have pointed at this server. The port does not matter to that, and differs
 * behind a tunnel.
 */
export function checkHost({ headers, socket }: IncomingMessage, allowedHosts: readonly string[]): void {
  const hostname = hostnameOf(headers.host ?? '')
  const own = (socket.localAddress ?? '').replace(/^::ffff:/, '')
  const allowed = [...LOOPBACK_NAMES, own, ...allowedHosts].map((each) => hostnameOf(urlHostOf(each)))
  if (hostname !== undefined && allowed.includes(hostname)) return
  throw new HttpError(403, 'This dashboard does not answer to that host name. To add one, start it with --allow-host.')
}

/** Refuses what another site has caused, except for following a link to the page, which reads and changes nothing. */
export function checkSite({ method, headers }: IncomingMessage): void {
  const { origin, host, 'sec-fetch-site': site = 'none', 'sec-fetch-dest': destination } = headers
  const followsLink = method === 'GET' && destination === 'document'
  const isOwnSite = site === 'same-origin' || site === 'none' || followsLink
  const isOwnOrigin = origin === undefined || URL.parse(origin)?.host === host?.toLowerCase()
  if (!isOwnSite || !isOwnOrigin) throw new HttpError(403, 'This dashboard takes no requests from other sites.')
}

/** The token travels in a header, since a browser would send a cookie to every other port of the host too. */
export function checkToken({ headers }: IncomingMessage, token: string): void {
  const digestOf = (text: string): Buffer => hash('sha256', text, 'buffer')
  if (timingSafeEqual(digestOf(headers.authorization ?? ''), digestOf(`Bearer ${token}`))) return
  throw new HttpError(401, 'The token is missing or wrong. Open the address that waybill ui has printed.')
}
