import type { RunCommand } from './client.js'

// A key holds its worker's token while the handler runs, and "done" afterwards.

/** Taking a claim again with the same token renews it, so a client that resends the command does no harm. */
const TAKE = `
local holder = redis.call('get', KEYS[1])
if holder == 'done' then return 2 end
if holder and holder ~= ARGV[1] then return 0 end
redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2])
return 1`

const RELEASE = `if redis.call('get', KEYS[1]) == ARGV[1] then redis.call('del', KEYS[1]) end`

/** One worker's claim on one message. Each step is atomic on the server. */
export interface KeyClaim {
  take(): Promise<'taken' | 'duplicate' | 'busy'>
  release(): Promise<unknown>
  markDone(): Promise<unknown>
}

export function claimOn(
  call: RunCommand,
  key: string,
  token: string,
  { leaseMs, ttlMs }: { leaseMs: number; ttlMs: number },
): KeyClaim {
  return {
    async take() {
      const reply = Number(await call('eval', TAKE, '1', key, token, String(leaseMs)))
      return (['busy', 'taken', 'duplicate'] as const)[reply] ?? 'busy'
    },
    release: () => call('eval', RELEASE, '1', key, token),
    // The handler has succeeded, so the key is marked even if another worker holds the claim by now.
    markDone: () => call('set', key, 'done', 'px', String(ttlMs)),
  }
}
