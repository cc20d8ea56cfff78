// `tsc` is what runs these checks. Their functions are never called.
import type { Batch, BatchItem, Bus, Context, Transaction, TransactionBatch, TransactionContext } from '@waybill/core'
import { expectTypeOf, it } from 'vitest'
import { Accounts, AT_LEAST_ONCE, Charge, Charged, Orders, Quote, type Money } from './app.fixture.js'
import { Handle, HandleBatch, Respond, Subscribe, SubscribeBatch, type WaybillBus } from './index.js'

interface Tx extends Transaction {
  readonly own: true
}

const ONCE = { delivery: 'effectively-once' } as const

it("the compiler checks a method against its contract's payload and its delivery mode", () => {
  expectTypeOf(() => {
    class Handlers {
      @Handle(Charge, ONCE)
      @Subscribe(Charged, { ...ONCE, group: 'books', bus: 'audit' })
      inTransaction(money: Money, ctx: TransactionContext<Tx>) {
        return [money, ctx]
      }
      @Handle(Charge, ONCE)
      optional(money?: Readonly<Money>, ctx?: Context) {
        return [money, ctx]
      }
      // @ts-expect-error Only effectively-once has a transaction.
      @Handle(Charge, AT_LEAST_ONCE)
      noTransaction(money: Money, ctx: TransactionContext<Tx>) {
        return [money, ctx]
      }
      // @ts-expect-error The payload has no such field.
      @Handle(Charge, AT_LEAST_ONCE)
      narrower(money: Money & { currency: string }) {
        return money
      }
      // @ts-expect-error There is no third argument.
      @Handle(Charge, AT_LEAST_ONCE)
      three(money: Money, ctx: Context, more: string) {
        return [money, ctx, more]
      }
      // @ts-expect-error An event is subscribed to.
      @Handle(Charged, AT_LEAST_ONCE)
      // @ts-expect-error A command is handled.
      @Subscribe(Charge, AT_LEAST_ONCE)
      // @ts-expect-error A query is responded to.
      @Handle(Quote, AT_LEAST_ONCE)
      // @ts-expect-error A channel is handled whole.
      @Subscribe(Orders.events.placed, AT_LEAST_ONCE)
      // @ts-expect-error A channel's decorator goes on the class.
      @Subscribe(Orders, AT_LEAST_ONCE)
      // @ts-expect-error The delivery mode has no default.
      @Handle(Charge, {})
      // @ts-expect-error at-most-once is not retried.
      @Handle(Charge, { delivery: 'at-most-once', retry: {} })
      // @ts-expect-error A broadcast has no inbox.
      @Subscribe(Charged, { delivery: 'effectively-once', broadcast: true })
      // @ts-expect-error A command has no groups.
      @Handle(Charge, { delivery: 'at-least-once', group: 'books' })
      wrongArguments() {}

      @Respond(Quote, ONCE)
      reply(money: Money, ctx: TransactionContext<Tx>) {
        return Promise.resolve(`${money.cents} ${ctx.id}`)
      }
      // @ts-expect-error The reply is text.
      @Respond(Quote, AT_LEAST_ONCE)
      wrongReply() {
        return Promise.resolve(1)
      }

      @HandleBatch(Charge, { ...ONCE, size: 10 })
      batch(items: readonly BatchItem<Money, TransactionContext<Tx>>[], batch: TransactionBatch<Tx>) {
        return [items, batch]
      }
      // @ts-expect-error Only effectively-once has a transaction.
      @SubscribeBatch(Charged, AT_LEAST_ONCE)
      batchWithoutTransaction(items: BatchItem<Money>[], batch: TransactionBatch<Tx>) {
        return [items, batch]
      }
      @HandleBatch(Accounts, AT_LEAST_ONCE)
      // @ts-expect-error This channel has other types.
      @SubscribeBatch(Orders, AT_LEAST_ONCE)
      channelBatch(items: (BatchItem<Money | string> & { type: 'open' | 'pay' })[], batch: Batch) {
        return [items, batch]
      }
    }
    return Handlers
  }).toBeFunction()
})

it("the compiler checks a class against each of its channel's types", () => {
  expectTypeOf(() => {
    @Handle(Accounts, ONCE, { open: 'text', pay: 'money' })
    // @ts-expect-error A type is missing.
    @Handle(Accounts, ONCE, { open: 'text' })
    // @ts-expect-error The channel has no such type.
    @Handle(Accounts, ONCE, { open: 'text', pay: 'ignore', close: 'ignore' })
    // @ts-expect-error The class has no such method.
    @Handle(Accounts, ONCE, { open: 'text', pay: 'missing' })
    // @ts-expect-error That method takes another payload.
    @Handle(Accounts, ONCE, { open: 'text', pay: 'text' })
    // @ts-expect-error That method needs a transaction.
    @Handle(Accounts, AT_LEAST_ONCE, { open: 'text', pay: 'money' })
    class Handlers {
      text(text: string) {
        return text
      }
      money(money: Money, ctx: TransactionContext<Tx>) {
        return [money, ctx]
      }
    }
    return Handlers
  }).toBeFunction()
})

it("the injected bus is a Bus, with its store's transaction", () => {
  expectTypeOf<WaybillBus>().toExtend<Bus>()
  expectTypeOf(async (bus: WaybillBus<Tx>) => {
    bus.handle(Charge, ONCE, (_, ctx) => expectTypeOf(ctx.tx).toEqualTypeOf<Tx>())
    // @ts-expect-error A field is missing.
    await bus.send(Charge, {})
  }).toBeFunction()
})
