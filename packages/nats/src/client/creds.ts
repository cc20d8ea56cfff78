import { readFile } from 'node:fs/promises'
import { credsAuthenticator, type Authenticator } from 'nats'
import { WaybillError } from 'waybill/transport'
import type { Settings } from '../options.js'

/** The errors have no cause and name no path, because the path is the secret if `creds` was given as `credsFile`. */
export async function loadCreds({ creds, credsFile }: Settings): Promise<Authenticator | undefined> {
  const content = credsFile === undefined ? creds : await readFile(credsFile).catch(unreadable)
  if (content === undefined) return undefined
  // The client finds nothing in a file with CRLF, or without a last line feed.
  const text = `${Buffer.from(content).toString().replaceAll('\r', '')}\n`
  const authenticator = credsAuthenticator(Buffer.from(text))
  try {
    authenticator()
  } catch {
    const problem = credsFile === undefined ? 'creds' : 'credsFile'
    const fix = credsFile === undefined ? ' For a path, use credsFile.' : ''
    throw new WaybillError('AUTHENTICATION_FAILED', `${problem} does not hold a NATS user's JWT and seed.${fix}`)
  }
  return authenticator
}

function unreadable({ code }: NodeJS.ErrnoException): never {
  throw new WaybillError('AUTHENTICATION_FAILED', `The NATS credsFile cannot be read (${String(code)}).`)
}
