import type { BrokerMarkers, StoreContext } from '@waybill/core/storage'
import { messageOf } from '@waybill/core/transport'
import { createHash } from 'node:crypto'
import type { Driver } from './database.js'

/** An SQL condition on the table of origins. Its parameters are `$1` to `$6`. */
export interface Condition {
  readonly sql: string
  readonly values: readonly unknown[]
}

interface Registered {
  readonly address: string
  readonly marker: string
}

/**
 * Tells which rows of the outbox are for this bus's broker.
 *
 * A row names its origin: the service that wrote it, and the broker address which that service had. An address does not
 * identify a broker, and no broker has a unique id that every client can read. So each broker gets a marker, an empty
 * resource with a name of its own, and each origin records the marker that it found when it last connected. An origin
 * with no marker is served by the relays that have its address.
 */
export class Origins {
  /** The origin of this bus's rows. */
  readonly id: string
  private readonly table: string
  /** Whether this bus's broker has each marker that was looked for. */
  private found = new Map<string, boolean>()
  private identified: { readonly on: BrokerMarkers; readonly done: Promise<void> } | undefined
  /** What has failed on a marker, and was logged. */
  private readonly failures = new Set<string>()

  constructor(
    private readonly driver: Driver,
    schema: string,
    private readonly context: StoreContext,
  ) {
    this.table = `"${schema}".waybill_origins`
    this.id = digest(this.columns)
  }

  /** The same for the relays of one broker, and different for those of another. */
  get brokerName(): string {
    return this.markers(true)[0] ?? this.context.broker.address
  }

  /** The origins whose rows this bus may send, once it has looked for their markers. */
  get candidates(): Condition {
    return this.condition(`marker <> all (${list(6)}) or marker is null and address = $4`)
  }

  /** The origins whose rows this bus is known to send, also while it has no connection. */
  get served(): Condition {
    return this.condition(`marker = any (${list(5)}) or address = $4 and coalesce(marker, '') <> all (${list(6)})`)
  }

  /** It needs no broker, so that every row has its origin on record. */
  async register(): Promise<void> {
    await this.driver.query(
      `insert into ${this.table} (id, namespace, service, transport, address) values ($1, $2, $3, $4, $5)
       on conflict do nothing`,
      [this.id, ...this.columns],
    )
  }

  /** Records the marker of the connected broker, once for each connection. False without a connection. */
  async identify(mayCreate = this.context.provision): Promise<boolean> {
    const on = this.context.broker.markers()
    if (on === undefined) return false
    if (this.identified?.on !== on) this.identified = { on, done: this.record(on, mayCreate) }
    await this.identified.done.catch((error: unknown) => {
      this.identified = undefined
      throw error
    })
    return true
  }

  /** Looks at all markers again, since they can come and go while a connection lasts. */
  async refresh(): Promise<void> {
    const on = this.context.broker.markers()
    if (on === undefined) throw new Error('there is no connection to the broker')
    await this.record(on, this.context.provision && !this.failures.has('create'))
  }

  /** Whether this bus has yet to look for the marker, so that `candidates` may include another broker's origins. */
  isNew(marker: string | null): boolean {
    return marker !== null && !this.found.has(marker)
  }

  private get columns(): [namespace: string, service: string, transport: string, address: string] {
    const { namespace = '', service, broker } = this.context
    return [namespace, service, broker.transport, broker.address]
  }

  private markers(present: boolean): string[] {
    return [...this.found].flatMap(([marker, found]) => (found === present ? marker : [])).sort()
  }

  private condition(test: string): Condition {
    const [namespace, , transport, address] = this.columns
    return {
      // Postgres wants a type for each parameter, also for one that the test does not use.
      sql: `namespace = $1 and $5::text is not null and (id = $2 or transport = $3 and (${test}))`,
      values: [namespace, this.id, transport, address, this.markers(true).join(), this.markers(false).join()],
    }
  }

  private async record(broker: BrokerMarkers, mayCreate: boolean): Promise<void> {
    const [namespace, , transport, ownAddress] = this.columns
    const registered = await this.driver.query<Registered>(
      `select address, marker from ${this.table} where namespace = $1 and transport = $2 and marker is not null`,
      [namespace, transport],
    )
    const found = new Map<string, boolean>()
    let certain = true
    for (const marker of new Set(registered.map((origin) => origin.marker))) {
      const isHere = await broker.has(marker).catch((error: unknown) => {
        this.warn('look for', error)
        certain = false
        const hasOwnAddress = registered.some((origin) => origin.marker === marker && origin.address === ownAddress)
        return this.found.get(marker) ?? hasOwnAddress
      })
      found.set(marker, isHere)
    }
    const lacksMarker = (): boolean => certain && ![...found.values()].includes(true)
    if (lacksMarker() && mayCreate) {
      const marker = this.unusedMarker(found)
      await broker.create(marker).then(
        () => found.set(marker, true),
        (error: unknown) => this.warn('create', error),
      )
    }
    if (this.context.broker.markers() !== broker) throw new Error('the connection to the broker was lost')
    this.found = found
    const [marker = null] = this.markers(true)
    if (marker === null && !lacksMarker()) return
    await this.driver.query(`update ${this.table} set marker = $2 where id = $1 and marker is distinct from $2`, [
      this.id,
      marker,
    ])
  }

  /** Not random, so that replicas which start together, and a database that is made anew, add no further marker. */
  private unusedMarker(taken: ReadonlyMap<string, boolean>): string {
    for (let count = 0; ; count++) {
      const marker = digest([this.id, count])
      if (!taken.has(marker)) return marker
    }
  }

  private warn(action: string, error: unknown): void {
    if (this.context.broker.markers() === undefined || this.failures.has(action)) return
    this.failures.add(action)
    const text = `Cannot ${action} the outbox's marker on the broker, so the outbox knows this broker only by its address`
    this.context.logger.warn({ err: new Error(messageOf(error)) }, text)
  }
}

function list(parameter: number): string {
  return `string_to_array($${parameter}, ',')`
}

function digest(parts: readonly unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16)
}
