import type { StorageContext } from '@waybill/core/storage'
import { ignore, messageOf, WaybillError, within } from '@waybill/core/internal'

/** What Waybill uses of an `ioredis` or `iovalkey` client, or of a `redis` one. Waybill never closes the client. */
export type RedisClient = { on(event: 'error', listener: () => void): unknown } & (
  { call(command: string, ...args: string[]): Promise<unknown> } | { sendCommand(args: string[]): Promise<unknown> }
)

/** Runs one command in bounded time. Any failure is `STORE_UNAVAILABLE`. */
export type RunCommand = (command: string, ...args: string[]) => Promise<unknown>

/** Clients also report a broken connection as an `error` event, which ends the process if it has no listener. */
const withErrorListener = new WeakSet<RedisClient>()

/** For how many timeouts an overdue command holds back others. There is a limit because ioredis 5 can drop a command without settling it. */
const OVERDUE_TIMEOUTS = 5

export function commandRunner(client: RedisClient, timeoutMs: number, context: StorageContext): RunCommand {
  if (!withErrorListener.has(client)) client.on('error', ignore)
  withErrorListener.add(client)
  // Clients queue commands while they are offline. Failing new commands while one is overdue keeps that queue short.
  let overdue: { readonly reply: Promise<unknown>; readonly until: number } | undefined
  const { clock } = context

  async function replyInTime(reply: Promise<unknown>): Promise<unknown> {
    const answered = reply.then(ignore, ignore)
    await within(answered, timeoutMs, context).catch((error: unknown) => {
      overdue = { reply, until: clock.monotonic() + OVERDUE_TIMEOUTS * timeoutMs }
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
      return await replyInTime(
        'call' in client ? client.call(command, ...args) : client.sendCommand([command, ...args]),
      )
    } catch (cause) {
      throw new WaybillError('STORE_UNAVAILABLE', `Cannot use Redis: ${messageOf(cause)}`, { cause })
    }
  }
}
