import { markerOf } from '../contracts/channel.js'
import type { BrokerMarkers } from '../storage/outbox.js'
import type { Link, Session } from './link.js'
import { deadLettersPlan, Provisioner } from './provisioning/provisioner.js'

/** Returns a getter for the broker's markers: the same object while a connection lasts, and `undefined` without one. */
export function markersOn(link: Link, namespace: string | undefined): () => BrokerMarkers | undefined {
  const bySession = new WeakMap<Session, BrokerMarkers>()
  return () => {
    if (!link.connected) return undefined
    const session = link.current()
    const { topology } = session.connection
    const markers = bySession.get(session) ?? {
      async has(marker) {
        const inspected = await session.provisioner.inspect(deadLettersPlan(topology, markerOf(namespace, marker)))
        return inspected.length > 0 && inspected.every(({ state }) => state !== 'missing')
      },
      // This provisioner always creates: the store checks `provision`, which `waybill topology apply` overrides.
      create: (marker) => new Provisioner(topology, link.title, true).deadLettersOnly(markerOf(namespace, marker)),
    }
    bySession.set(session, markers)
    return markers
  }
}
