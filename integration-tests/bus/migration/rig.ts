import { applicationOf, type MigrationAdmin, type MigrationStatus } from '@waybill/core/operating'
import { expect } from 'vitest'
import { event, migrating, type BusOptions, type MigratingOptions } from 'waybill'
import { memory } from 'waybill/memory'
import { ignore, systemClock, type Transport } from 'waybill/transport'
import { advance, rig, settle, step, tampered, track, until, type Rig, type Step } from '../rig.js'
import { onClock } from '../../support/transports.js'

export const Posted = event('posted', { schema: step, orderBy: ({ key }) => key })

/** The largest clock error in these tests. */
export const E = 100

/** Moves the fake clock on in small steps, so that the brokers get their turns between timers. */
export async function pass(ms: number): Promise<void> {
  const end = Date.now() + ms
  while (Date.now() < end) {
    await settle()
    await advance(Math.min(50, end - Date.now()))
  }
  await settle()
}

export async function done<T>(work: Promise<T>): Promise<T> {
  const tracked = track(work)
  await until(() => tracked.state !== 'pending', 25)
  return work
}

/** A memory broker that can be taken away. Its messages outlast that. */
export function breakable(base: Transport = memory()): { transport: Transport; stop: () => void; start: () => void } {
  const connections = new Set<(error: unknown) => void>()
  let isDown = false
  const transport: Transport = {
    ...base,
    connect(context) {
      if (isDown) return Promise.reject(new Error('the broker is down'))
      connections.add(context.lost)
      return base.connect(context)
    },
  }
  return {
    transport,
    stop() {
      isDown = true
      for (const lost of connections) lost(new Error('the broker is down'))
    },
    start: () => void (isDown = false),
  }
}

export function withoutGroupList(base: Transport = memory()): Transport {
  return tampered(() => ({ groups: undefined }), base)
}

/** `base`, for a bus whose wall clock is ahead by `offsetMs()`. */
export function skewed(base: Transport, offsetMs: () => number): Transport {
  return onClock(base, { ...systemClock, now: () => Date.now() + offsetMs() })
}

/** Two brokers, and a cut five seconds from now. */
export class Move {
  readonly cutAt = Date.now() + 5000

  constructor(
    readonly from: Transport = memory(),
    readonly to: Transport = memory(),
  ) {}

  service(service: string, change: Partial<MigratingOptions> = {}, options: Partial<BusOptions> = {}): Rig {
    const { from, to } = this
    const transport = migrating({ from, to, cutAt: new Date(this.cutAt), maxClockErrorMs: E, ...change })
    return rig({ service, transport, ...options })
  }

  /** Lets time pass until so long after the cut. */
  at(offsetMs: number): Promise<void> {
    return pass(this.cutAt + offsetMs - Date.now())
  }

  status(): Promise<MigrationStatus> {
    return this.operate((migration) => migration.status())
  }

  async finish(): Promise<MigrationStatus> {
    const { signal } = new AbortController()
    const options = { groupsChecked: true, idleTimeoutMs: 10_000, signal, onProgress: ignore }
    return (await this.operate((migration) => migration.finish(options))).status
  }

  private async operate<T>(work: (migration: MigrationAdmin) => Promise<T>): Promise<T> {
    const operator = await applicationOf(this.service('operator').bus)?.connect()
    try {
      const [migration] = operator?.migrations ?? []
      if (migration === undefined) throw new Error('The bus has no migration.')
      return await done(work(migration))
    } finally {
      await operator?.close()
    }
  }
}

/** What a group's handlers have seen. */
export class Seen {
  readonly steps: Step[] = []
  /** Handlers do not finish while this is pending. */
  gate: Promise<void> | undefined

  readonly handler = async (payload: Step): Promise<void> => {
    await this.gate
    this.steps.push(payload)
  }

  /** Returns the function that lets the handlers go on. */
  hold(): () => void {
    let open = ignore
    this.gate = new Promise((resolve) => (open = resolve))
    return open
  }

  of(key: string): number[] {
    return this.steps.filter((each) => each.key === key).map(({ n }) => n)
  }

  /** Waits for so many steps of the key, and then a while for any repeat. */
  async expect(key: string, numbers: number[]): Promise<void> {
    await until(() => this.of(key).length >= numbers.length, 50)
    await pass(500)
    expect(this.of(key)).toEqual(numbers)
  }
}

export async function started(...rigs: Rig[]): Promise<void> {
  await done(Promise.all(rigs.map(({ bus }) => bus.start())))
}
