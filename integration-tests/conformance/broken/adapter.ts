// The adapter for `broken://FLAW` and `sound://FLAW`: the memory transport, with and without that flaw.
import type { BrokerUrl, Probe, Transport } from '@waybill/core/internal'
import { memory } from '@waybill/memory'
import { createProbe as memoryProbe } from '@waybill/memory/probe'
import { fromUrl as memoryFromUrl } from '@waybill/memory/transport'
import { flaws } from './flaws.js'
import { wrap, type Changes } from './wrap.js'

const brokers = new Map<string, Changes>(
  flaws.flatMap(({ name, broken, sound }) => [
    [`broken.${name}`, broken()],
    [`sound.${name}`, sound?.() ?? {}],
  ]),
)

const nameOf = ({ scheme, hosts }: BrokerUrl): string => [scheme, ...hosts].join('.')

export async function fromUrl(url: BrokerUrl): Promise<Transport> {
  const changes = brokers.get(nameOf(url))
  if (changes === undefined) throw new Error(`There is no transport ${nameOf(url)}`)
  return wrap(await memoryFromUrl({ ...url, hosts: [nameOf(url)] }), changes)
}

export function createProbe(url: BrokerUrl): Probe {
  const real = memoryProbe({ ...url, hosts: [nameOf(url)] })
  return { ...real, ...brokers.get(nameOf(url))?.probe?.(real, memory({ name: nameOf(url) })) }
}
