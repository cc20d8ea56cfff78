import type { StorageContext } from '@waybill/core/storage'
import { ignore, messageOf, WaybillError, within } from '@waybill/core/transport'

/** What Waybill uses of an `ioredis` or `iovalkey` client, or of a `redis` one. It borrows it, and never closes it. */
export type RedisClient = { on(event: 'error', listener: () => void): unknown } & (
  { call(command: string, ...args: string[]): Promise<unknown> } | { sendCommand(args: string[]): Promise<unknown> }
)

/** Runs one command in bounded time. Any failure is `STORE_UNAVAILABLE`. */
export type Call = (command: string, ...args: string[]) => Promise<unknown>

/** Clients report a broken connection as an event too, and one that nobody hears can end the process. */
const heard = new WeakSet<RedisClient>()

/** For how many timeouts an overdue command holds back others. ioredis 5 can drop one without ever settling it. */
const PATIENCE = 5

export function callerOf(client: RedisClient, timeoutMs: number, context: StorageContext): Call {
  if (!heard.has(client)) client.on('error', ignore)
  heard.add(client)
  // Clients queue commands while they are offline. Adding none behind one that is overdue keeps that queue short.
  let overdue: { readonly reply: Promise<unknown>; readonly until: number } | undefined
  const { clock } = context

  async function answerTo(reply: Promise<unknown>): Promise<unknown> {
    const answered = reply.then(ignore, ignore)
    await within(answered, timeoutMs, context).catch((error: unknown) => {
      overdue = { reply, until: clock.monotonic() + PATIENCE * timeoutMs }
      void answered.then(() => {
        if (overdue?.reply === reply) overdue = undefined
      })
      throw error
    })
    return reply
  }

  return async (command, ...args) => {
    try {
      if (overdue !== undefined && clock.monotonic() < overdue.until)
        throw new Error(`no answer within ${timeoutMs} ms`)
      return await answerTo('call' in client ? client.call(command, ...args) : client.sendCommand([command, ...args]))
    } catch (cause) {
      throw new WaybillError('STORE_UNAVAILABLE', `Cannot use Redis: ${messageOf(cause)}`, { cause })
    }
  }
}
