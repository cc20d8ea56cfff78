import type { Call } from './client.js'

// A key holds its worker's token while the handler runs, and "done" afterwards.

/** Taking a claim that the token already has renews it, which also makes a client's own resend harmless. */
const TAKE = `
local holder = redis.call('get', KEYS[1])
if holder == 'done' then return 2 end
if holder and holder ~= ARGV[1] then return 0 end
redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2])
return 1`

const GIVE_UP = `if redis.call('get', KEYS[1]) == ARGV[1] then redis.call('del', KEYS[1]) end`

/** One worker's claim on one message. Each step is atomic on the server. */
export interface ClaimOnKey {
  take(): Promise<'taken' | 'duplicate' | 'busy'>
  giveUp(): Promise<unknown>
  markDone(): Promise<unknown>
}

export function claimOn(
  call: Call,
  key: string,
  token: string,
  { leaseMs, ttlMs }: { leaseMs: number; ttlMs: number },
): ClaimOnKey {
  return {
    async take() {
      const reply = Number(await call('eval', TAKE, '1', key, token, String(leaseMs)))
      return (['busy', 'taken', 'duplicate'] as const)[reply] ?? 'busy'
    },
    giveUp: () => call('eval', GIVE_UP, '1', key, token),
    // Whoever holds the claim by now, the handler has succeeded.
    markDone: () => call('set', key, 'done', 'px', String(ttlMs)),
  }
}
