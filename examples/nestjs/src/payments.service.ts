import { Injectable, Logger } from '@nestjs/common'
import type { TransactionContext } from 'waybill'
import { Handle, Respond, Subscribe } from 'waybill/nestjs'
import { Charge, Charged, Total, type Payment } from './contracts'
import { Database, type Tx } from './database'

@Injectable()
export class PaymentsService {
  private readonly logger = new Logger(PaymentsService.name)

  constructor(private readonly database: Database) {}

  @Handle(Charge, { delivery: 'effectively-once' })
  async charge(payment: Payment, ctx: TransactionContext<Tx>): Promise<void> {
    await ctx.tx.query('insert into charges values ($1, $2, $3)', [payment.id, payment.account, payment.cents])
    await ctx.publish(Charged, payment)
  }

  @Subscribe(Charged, { delivery: 'at-least-once', group: 'receipts' })
  sendReceipt({ id }: Payment): void {
    this.logger.log(`Receipt for ${JSON.stringify(id)}`)
  }

  @Respond(Total, { delivery: 'at-least-once' })
  async total(account: string): Promise<number> {
    const text = 'select coalesce(sum(cents), 0) as cents from charges where account = $1'
    const { rows } = await this.database.pool.query<{ cents: string }>(text, [account])
    return Number(rows[0].cents)
  }
}
