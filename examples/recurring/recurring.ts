import { setTimeout as sleep } from 'node:timers/promises'
import { command, type Bus, type CommandContract } from 'waybill'
import { z } from 'zod'

export const SCHEDULES_TABLE = 'create table schedules (name text primary key, sent_until timestamptz(3) not null)'

/** A long outage is made up in several short transactions. */
const MOST_AT_ONCE = 100

const period = z.object({ from: z.iso.datetime(), to: z.iso.datetime() })

export interface Schedule {
  readonly contract: CommandContract<z.infer<typeof period>>
  readonly everyMs: number
}

export interface Sql {
  query(text: string, values: unknown[]): Promise<{ rows: unknown[] }>
}

export function schedule(name: string, everyMs: number): Schedule {
  return { contract: command(name, { schema: period, id: ({ from }) => from }), everyMs }
}

/** Sends one message for each period that has ended and has none yet. `now` is for tests. Default: the database's. */
export async function sendDue(bus: Bus, tx: Sql, { contract, everyMs }: Schedule, now?: Date): Promise<void> {
  // The first replica makes the row. The update changes nothing, but locks the row, so that replicas take turns.
  const { rows } = await tx.query(
    `insert into schedules values ($1, coalesce($2, now())) on conflict (name) do update set name = excluded.name
     returning sent_until, coalesce($2, now()) as now`,
    [contract.name, now],
  )
  const [row] = rows as [{ sent_until: Date; now: Date }]
  let from = row.sent_until
  for (let sent = 0; sent < MOST_AT_ONCE; sent++) {
    const to = new Date((Math.floor(from.getTime() / everyMs) + 1) * everyMs)
    if (to > row.now) break
    await bus.send(contract, { from: from.toISOString(), to: to.toISOString() }, { tx })
    from = to
  }
  await tx.query('update schedules set sent_until = $2 where name = $1', [contract.name, from])
}

/** Calls `work` again and again, even after it has failed, until `signal` aborts. */
export async function repeat(work: () => Promise<void>, pauseMs: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await work().catch(console.error)
    await sleep(pauseMs, undefined, { signal }).catch(() => undefined)
  }
}
