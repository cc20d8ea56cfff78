import type { Calls } from '../protocol.js'

/** A migration's status may wait for both brokers' own time limits. */
const TIME_LIMITS_MS: Partial<Record<keyof Calls, number>> = { overview: 10_000, state: 10_000, migrations: 120_000 }

/** Storage is per port, so one dashboard's token never reaches another server. */
export const TOKEN_KEY = 'waybill-token'

export class ApiError extends Error {
  constructor(
    /** Absent if the server gave no answer. */
    readonly status: number | undefined,
    message: string,
  ) {
    super(message)
  }
}

/** Rejects only with an `ApiError`. */
export async function call<Name extends keyof Calls>(
  name: Name,
  request: Calls[Name][0],
  token = localStorage.getItem(TOKEN_KEY) ?? '',
): Promise<Calls[Name][1]> {
  try {
    const response = await fetch(`api/${name}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(TIME_LIMITS_MS[name] ?? 60_000),
    })
    if (!response.ok) throw new ApiError(response.status, await response.text())
    return (await response.json()) as Calls[Name][1]
  } catch (error) {
    if (error instanceof ApiError) throw error
    throw new ApiError(undefined, "The dashboard's server does not answer. Check that waybill ui still runs.")
  }
}
