/** Decides what becomes of the handled message's headers when its handler passes them on to a send. */
import { checkHeaders, headerSize, MAX_HEADER_BYTES, MAX_HEADERS } from '../contracts/metadata.js'

type Headers = Readonly<Record<string, string>>

/** What producers say about the bytes of one body. */
const ABOUT_THE_BODY =
  /^(content-?(type|encoding|transfer-encoding|length|md5|digest)|__(key|value)_schema_id)(#\d+)?$/i

/** The attributes of CloudEvents and of its documented extensions that describe one event, and those that name its partition. */
const ABOUT_THE_EVENT = new RegExp(
  '^ce[-_](subject|schemaurl|data(schema|ref|contentencoding)|sequence(type)?|recordedtime|sampledrate|' +
    'severity(text|number)|deprecat.*|auth(type|id|claims)|trace(parent|state)|dssematerial|.*partition)$',
)

/** As the AMQP binding of CloudEvents names them. */
const BINDING_ATTRIBUTE = /^cloudEvents[_:]/
const BINDING_IDS = ['cloudEvents_id', 'cloudEvents:id']

/** AMQP holds a name in 255 bytes. */
const MAX_NAME_BYTES = 255

/**
 * A header is passed on if the handled message has it with the same value. The handler did not choose such a header, so
 * none fails the send: one that describes the handled message is left out, and so are the largest if there is no room.
 * Throws if the handler's own headers are invalid.
 */
export function withPassedOnHeaders(given: Headers, handled: Headers): { headers: Headers; crowdedOut: string[] } {
  const isPassedOn = (name: string): boolean => Object.hasOwn(handled, name) && handled[name] === given[name]
  const entries = Object.entries(given)
  const own = entries.filter(([name]) => !isPassedOn(name))
  checkHeaders(Object.fromEntries(own))

  // A handler that sets the id writes the AMQP binding's headers itself.
  const namesHandledEvent = !own.some(([name]) => BINDING_IDS.includes(name))
  const describesHandled = (name: string): boolean =>
    ABOUT_THE_BODY.test(name) || ABOUT_THE_EVENT.test(name) || (namesHandledEvent && BINDING_ATTRIBUTE.test(name))
  const candidates = entries
    .filter(([name]) => isPassedOn(name) && !describesHandled(name))
    .map(([name, value]) => ({ name, size: headerSize(name, value) }))
    .sort((a, b) => a.size - b.size)

  const kept = new Set(own.map(([name]) => name))
  const crowdedOut: string[] = []
  let room = own.reduce((left, [name, value]) => left - headerSize(name, value), MAX_HEADER_BYTES)
  for (const { name, size } of candidates) {
    if (size > room || kept.size === MAX_HEADERS || Buffer.byteLength(name) > MAX_NAME_BYTES) crowdedOut.push(name)
    else {
      kept.add(name)
      room -= size
    }
  }
  return { headers: Object.fromEntries(entries.filter(([name]) => kept.has(name))), crowdedOut }
}
