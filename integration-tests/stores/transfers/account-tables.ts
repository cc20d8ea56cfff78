import type pg from 'pg'
import { ACCOUNTS, type Step } from './plan.js'

/** The bank's tables. Nothing in them is unique, so a transfer that runs twice shows. */
export class AccountTables {
  constructor(
    private readonly pool: pg.Pool,
    private readonly schema: string,
  ) {}

  async create(): Promise<void> {
    const { schema } = this
    await this.pool.query(`
      create schema ${schema};
      create table ${schema}.accounts (id integer primary key, cents integer not null);
      insert into ${schema}.accounts select id, 0 from generate_series(0, ${ACCOUNTS - 1}) id;
      create table ${schema}.transfers (position serial, n integer, account integer);
      create table ${schema}.statements (position serial, n integer, account integer);
      create function ${schema}.transfer(n integer, payer integer, payee integer, amount integer) returns void
      language plpgsql as $$ begin
        perform from ${schema}.accounts where id in (payer, payee) order by id for update;
        update ${schema}.accounts set cents = cents + case id when payer then -amount else amount end
          where id in (payer, payee);
        insert into ${schema}.transfers (n, account) values (n, payer);
      end $$`)
  }

  async drop(): Promise<void> {
    await this.pool.query(`drop schema ${this.schema} cascade`)
  }

  /** The transfers that have had their effect, in the order in which they had it. */
  effects(step: Step): Promise<number[]> {
    return this.numbers(`n order by position`, step)
  }

  balances(): Promise<number[]> {
    return this.numbers('cents order by id', 'accounts')
  }

  async outboxIsEmpty(): Promise<boolean> {
    return (await this.numbers('1', 'waybill_outbox')).length === 0
  }

  private async numbers(column: string, table: string): Promise<number[]> {
    const text = `select array_agg(${column}) as numbers from ${this.schema}.${table}`
    return (await this.pool.query<{ numbers: number[] | null }>(text)).rows[0]?.numbers ?? []
  }
}
