import { startServer, type Server, type ServerKind, type ServerOptions } from '@waybill/lab'
import { afterAll, it } from 'vitest'
import { messageOf } from '@waybill/core/transport'

/** A server of this file's own. If it cannot be had, the file gets a test that says why, as with `need`. */
export async function needPrivate(kind: ServerKind, options?: ServerOptions): Promise<Server | undefined> {
  try {
    const server = await startServer(kind, options)
    afterAll(() => server.stop())
    return server
  } catch (error) {
    const reason = `NOT RUN: ${kind} is not available. ${messageOf(error)}`
    console.error(reason)
    it(`needs ${kind}`, ({ skip }) => {
      if (process.env.CI === 'true') throw new Error(reason)
      skip(reason)
    })
    return undefined
  }
}
