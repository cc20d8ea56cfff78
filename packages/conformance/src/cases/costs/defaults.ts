import type { Bus } from '@waybill/core'
import type { CaseContext } from '../../context.js'
import { AT_LEAST_ONCE, type ItemCommand } from '../../data.js'
import { transportOf, type Address } from '../../target.js'

/** The address without a `leaseMs`, so that the transport's default applies. Its other options may be needed to connect. */
export function atDefaultLease({ url, adapter }: Address): Address {
  const start = url.indexOf('?')
  if (start < 0) return { url, adapter }
  const kept = url
    .slice(start + 1)
    .split('&')
    .filter((option) => !option.startsWith('leaseMs='))
  return { url: url.slice(0, start) + (kept.length > 0 ? `?${kept.join('&')}` : ''), adapter }
}

/** A worker with default settings that is not yet started. */
export async function defaultWorker(context: CaseContext): Promise<Bus> {
  return context.bus('worker', { transport: await transportOf(atDefaultLease(context.environment.address)) })
}

/** Starts and stops a worker of these contracts, so that their resources exist and the context will delete them. */
export async function provision(context: CaseContext, contracts: readonly ItemCommand[]): Promise<void> {
  const bus = await defaultWorker(context)
  for (const contract of contracts) bus.handle(contract, AT_LEAST_ONCE, () => undefined)
  await bus.start()
  await bus.stop()
}
