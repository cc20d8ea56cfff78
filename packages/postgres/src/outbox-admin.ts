import type { OutboxAdmin, OutboxRow, OutboxState } from '@waybill/core/storage'
import type { Driver } from './database.js'
import { identifiersOf } from './envelope.js'
import type { Origins } from './origins.js'
import { unservedOrigins } from './outbox-monitor.js'
import { AT_POSITIONS, type Outbox } from './outbox.js'

const PAGE_ROWS = 1000
const PAGE_ROWS_WITH_BODIES = 50

type Listed = Pick<OutboxRow, 'position' | 'state' | 'contract' | 'channel'> & {
  readonly envelope: string
  readonly createdAt: number
} & { readonly [Column in 'service' | 'address' | 'error' | 'body']: Required<OutboxRow>[Column] | null }

/** The state of a row of the namespace `$1`, as SQL. */
function stateOfRow(schema: string): string {
  return `case when set_aside_at is not null then case when error is null then 'blocked' else 'set-aside' end
    when origin in (select id from (${unservedOrigins(schema)}) unserved) then 'stranded' else 'waiting' end`
}

/** What `waybill outbox` does to one namespace's rows. */
export function outboxAdmin(
  driver: Driver,
  outbox: Outbox,
  origins: Origins,
  { schema, namespace }: { schema: string; namespace: string },
): OutboxAdmin {
  const rows = `"${schema}".waybill_outbox`

  async function change(statement: string, positions: readonly string[], ...more: string[]): Promise<number> {
    const values = [positions.join(), namespace, ...more]
    const changed = await driver.query(`${statement} ${AT_POSITIONS} and namespace = $2 returning 1`, values)
    await outbox.unblock()
    return changed.length
  }

  function pageAfter(position: string, states: readonly OutboxState[], bodies: boolean): Promise<Listed[]> {
    return driver.query<Listed>(
      `select listed.position::text, state, contract, channel, envelope, error, service, address,
         ${bodies ? 'body' : 'null as body'}, (1000 * extract(epoch from created_at))::float8 as "createdAt"
       from (select *, ${stateOfRow(schema)} as state from ${rows} where namespace = $1 and position > $2::text::bigint) listed
       left join "${schema}".waybill_origins origins on origins.id = listed.origin
       where state = any (string_to_array($3, ','))
       order by listed.position limit ${bodies ? PAGE_ROWS_WITH_BODIES : PAGE_ROWS}`,
      [namespace, position, states.join()],
    )
  }

  return {
    async *list({ states, bodies }) {
      for (let after: string | undefined = '0'; after !== undefined;) {
        const page: Listed[] = await pageAfter(after, states, bodies)
        yield* page.map(present)
        after = page.at(-1)?.position
      }
    },
    retry: (positions) =>
      change(`update ${rows} set set_aside_at = null, error = null where error is not null and`, positions),
    async handOver(positions) {
      if (!(await origins.identify(false))) throw new Error('There is no connection to the broker.')
      return change(`update ${rows} set origin = $3 where origin <> '' and`, positions, origins.id)
    },
    discard: (positions) => change(`delete from ${rows} where`, positions),
  }
}

function present({ envelope, createdAt, service, address, error, body, ...rest }: Listed): OutboxRow {
  return {
    ...rest,
    ...identifiersOf(envelope),
    createdAt: new Date(createdAt),
    service: service ?? undefined,
    address: address ?? undefined,
    error: error ?? undefined,
    body: body ?? undefined,
  }
}
