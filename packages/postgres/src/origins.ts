import type { BrokerMarkers, OutboxBroker, StoreContext } from '@waybill/core/storage'
import { messageOf } from '@waybill/core/internal'
import { createHash, randomBytes } from 'node:crypto'
import type { Driver, Query } from './database.js'

/** An SQL condition on the table of origins. Its parameters are `$1` to `$6`. */
interface Condition {
  readonly sql: string
  readonly values: readonly unknown[]
}

/** Numbers the parameters of each condition on from those before it. */
export function inOneStatement(conditions: readonly Condition[]): { tests: string[]; values: unknown[] } {
  const values: unknown[] = []
  const tests = conditions.map((condition) => {
    const offset = values.length
    values.push(...condition.values)
    return `(${condition.sql.replaceAll(/\$(\d+)/g, (_, number: string) => `$${Number(number) + offset}`)})`
  })
  return { tests, values }
}

/** Which of the registered markers are on this bus's broker. `certain`: the broker answered for each. */
interface MarkerLookup {
  readonly found: Map<string, boolean>
  readonly certain: boolean
}

/** No broker has this marker, so no relay takes the rows of its origin. */
const UNKNOWN = 'unknown'

/** A process that freezes while it creates a marker holds the lock for a minute at the most. */
const LIMIT_CREATION = `select set_config('idle_in_transaction_session_timeout', '60000', true)`

/**
 * Tells which rows of the outbox are for this bus's broker.
 *
 * An address does not identify a broker, and no broker has a unique id that every client can read. So each broker gets a
 * marker, an empty resource with a random name. A row names its origin: the service that wrote it, with the broker's address
 * and marker. An origin with no marker is served by the relays that have its address.
 */
export class Origins {
  /** The origin of the rows that this bus writes now. */
  id: string
  private readonly table: string
  private readonly columns: readonly [namespace: string, service: string, transport: string, address: string]
  /** The marker that this bus last found on its broker. */
  private marker: string | undefined
  /** The origin that this bus took before its first connection, on a guess of its broker. */
  private provisional: string | undefined
  /** The marker that it guessed then, if it had exactly one to go by. */
  private guessed: string | undefined
  private found = new Map<string, boolean>()
  private identified: { readonly on: BrokerMarkers; readonly done: Promise<void> } | undefined
  /** The actions on markers that have failed, so that each is logged once. */
  private readonly failures = new Set<string>()

  constructor(
    private readonly driver: Driver,
    schema: string,
    readonly broker: OutboxBroker,
    private readonly context: StoreContext,
  ) {
    const { namespace = '', service } = context
    this.table = `"${schema}".waybill_origins`
    this.columns = [namespace, service, broker.transport.name, broker.transport.address]
    this.id = this.idFor(undefined)
  }

  /** The broker's name and address, for errors and `health()`. */
  get title(): string {
    return `${this.broker.transport.name} at ${this.broker.transport.address}`
  }

  /** The same for the relays of one broker, and different for those of another. */
  get brokerName(): string {
    return this.present[0] ?? this.broker.transport.address
  }

  /** The origins whose rows this bus may send, once it has looked for their markers. */
  get candidates(): Condition {
    return this.condition(`case when marker is null then address = $4 else marker <> all (${list(6)}) end`)
  }

  /** The origins whose rows this bus is known to send, also while it has no connection. */
  get served(): Condition {
    return this.condition(`marker = any (${list(5)}) or address = $4 and coalesce(marker, '') <> all (${list(6)})`)
  }

  /**
   * The origins whose rows this bus may send to the new broker after a cut, which needs no connection to this one. A guess
   * rules out the other brokers with this address.
   */
  get inherited(): Condition {
    if (this.guessed === undefined) return this.served
    return this.condition(`marker = any (${list(5)}) or address = $4 and marker is null`)
  }

  /** Takes an origin by the connected broker's marker, once for each connection. False without a connection. */
  async identify(mayCreate = this.context.provision): Promise<boolean> {
    const on = this.broker.markers()
    if (on === undefined) return false
    if (this.identified?.on !== on) this.identified = { on, done: this.record(on, mayCreate) }
    await this.identified.done.catch((error: unknown) => {
      this.identified = undefined
      throw error
    })
    return true
  }

  /** Takes an origin without the broker, by the marker that this service has always found at this address. */
  async guess(): Promise<void> {
    const known = await this.driver.query<{ marker: string }>(
      `select distinct marker from ${this.table}
       where (namespace, service, transport, address) = ($1, $2, $3, $4) and marker <> '${UNKNOWN}'`,
      [...this.columns],
    )
    // The address has had several brokers, so these rows wait until this process has connected.
    const isAmbiguous = known.length > 1
    const id = isAmbiguous ? randomName() : this.idFor(undefined)
    await this.register(this.driver.query, id, isAmbiguous ? UNKNOWN : known[0]?.marker)
    this.id = this.provisional = id
    this.guessed = isAmbiguous ? undefined : known[0]?.marker
  }

  /** Looks at all markers again, since they can come and go while a connection lasts. */
  async refresh(): Promise<void> {
    const on = this.broker.markers()
    if (on === undefined) throw new Error(`there is no connection to ${this.title}, to tell which rows are for it`)
    await this.record(on, this.context.provision && !this.failures.has('create'))
  }

  /** Whether this bus has yet to look for the marker, so that `candidates` may include another broker's origins. */
  isNew(marker: string | null): boolean {
    return marker !== null && marker !== this.guessed && !this.found.has(marker)
  }

  /** The markers that are on this broker, as far as this bus knows. */
  private get present(): string[] {
    return this.guessed === undefined ? markersOf(this.found, true) : [this.guessed]
  }

  private idFor(marker: string | undefined): string {
    return createHash('sha256')
      .update(JSON.stringify([...this.columns, marker]))
      .digest('hex')
      .slice(0, 16)
  }

  private condition(test: string): Condition {
    const [namespace, , transport, address] = this.columns
    const markers = [this.present.join(), markersOf(this.found, false).join()]
    return {
      // Postgres wants a type for each parameter, also for one that the test does not use.
      sql: `namespace = $1 and $5::text || $6::text is not null and (id = $2 or transport = $3 and (${test}))`,
      values: [namespace, this.id, transport, address, ...markers],
    }
  }

  private async record(broker: BrokerMarkers, mayCreate: boolean): Promise<void> {
    const { query } = this.driver
    let lookup = await this.lookUp(query, broker)
    if (mayCreate && lacksMarker(lookup)) lookup = await this.createMarker(broker, lookup)
    if (this.broker.markers() !== broker) throw new Error('the connection to the broker was lost')
    const present = markersOf(lookup.found, true)
    const marker = present.find((each) => each === this.marker) ?? present[0]
    const id = this.idFor(marker)
    await this.register(query, id, marker)
    // What this bus wrote before it knew its broker, or before that broker lost its marker, is for the present one.
    await query(
      `update ${this.table} set marker = $5
       where (namespace, service, transport, address) = ($1, $2, $3, $4) and (id = $6 or marker = $7 and marker is distinct from $5)`,
      [...this.columns, marker ?? null, this.provisional ?? null, this.marker ?? null],
    )
    this.id = id
    this.marker = marker
    this.provisional = this.guessed = undefined
    this.found = lookup.found
  }

  private async register(query: Query, id: string, marker: string | undefined): Promise<void> {
    await query(
      `insert into ${this.table} as origin (namespace, service, transport, address, id, marker) values ($1, $2, $3, $4, $5, $6)
       on conflict (id) do update set marker = $6 where origin.marker is distinct from $6`,
      [...this.columns, id, marker ?? null],
    )
  }

  /** Asks the broker for each registered marker, except those that `earlier` has an answer for. */
  private async lookUp(query: Query, broker: BrokerMarkers, earlier?: MarkerLookup): Promise<MarkerLookup> {
    const [namespace, , transport, address] = this.columns
    const registered = await query<{ marker: string; hasOwnAddress: boolean }>(
      `select marker, bool_or(address = $3) as "hasOwnAddress" from ${this.table}
       where namespace = $1 and transport = $2 and marker is not null group by marker`,
      [namespace, transport, address],
    )
    const found = new Map(earlier?.found ?? [[UNKNOWN, false]])
    let certain = true
    for (const { marker, hasOwnAddress } of registered.filter((each) => !found.has(each.marker))) {
      const isHere = await broker.has(marker).catch((error: unknown) => {
        this.warn('look for', error)
        certain = false
        return this.found.get(marker) ?? hasOwnAddress
      })
      found.set(marker, isHere)
    }
    return { found, certain }
  }

  /** Under a lock, so that processes which start together create one marker between them. */
  private createMarker(broker: BrokerMarkers, earlier: MarkerLookup): Promise<MarkerLookup> {
    const { driver, context } = this
    const options = { signal: context.signal, opening: driver.remote ? LIMIT_CREATION : 'select', readCommitted: true }
    return driver.transaction(options, async ({ query }) => {
      await query('select pg_advisory_xact_lock(hashtextextended($1, 0))', [`${this.table} ${this.columns[0]}`])
      const lookup = await this.lookUp(query, broker, earlier)
      if (!lacksMarker(lookup)) return lookup
      const marker = randomName()
      try {
        await broker.create(marker)
      } catch (error) {
        this.warn('create', error)
        return lookup
      }
      await this.register(query, this.idFor(marker), marker)
      return { ...lookup, found: lookup.found.set(marker, true) }
    })
  }

  private warn(action: string, error: unknown): void {
    if (this.broker.markers() === undefined || this.failures.has(action)) return
    this.failures.add(action)
    const text = `Cannot ${action} the outbox's marker on the broker, so the outbox knows this broker only by its address`
    this.context.logger.warn({ err: new Error(messageOf(error)) }, text)
  }
}

function markersOf(found: ReadonlyMap<string, boolean>, present: boolean): string[] {
  return [...found].flatMap(([marker, isHere]) => (isHere === present ? marker : [])).sort()
}

function lacksMarker({ found, certain }: MarkerLookup): boolean {
  return certain && markersOf(found, true).length === 0
}

function randomName(): string {
  return randomBytes(8).toString('hex')
}

function list(parameter: number): string {
  return `string_to_array($${parameter}, ',')`
}
