import { readFile } from 'node:fs/promises'
import { createSecureContext, type ConnectionOptions, type PeerCertificate } from 'node:tls'
import { z } from 'zod'
import { WaybillError } from '../../support/errors.js'
import { messageOf } from '../../support/text.js'

/** How to connect over TLS. Certificates and keys are PEM. Files are read anew for each connection, so they can be rotated. */
export interface TlsOptions {
  /** The authorities to trust, in place of Node's. Default: Node's. */
  ca?: string | Uint8Array
  /** The path of a file that holds `ca`. */
  caFile?: string
  /** This client's certificate and its chain, for mutual TLS. Needs a key. Default: none. */
  cert?: string | Uint8Array
  /** The path of a file that holds `cert`. */
  certFile?: string
  /** The private key of the certificate. */
  key?: string | Uint8Array
  /** The path of a file that holds `key`. */
  keyFile?: string
  /** Decrypts the key. Default: none. */
  passphrase?: string
  /** The name that the broker's certificate must have. Default: the host that is dialled. */
  servername?: string
  /**
   * In place of the check of the certificate's name, for a broker whose certificate names no host. It returns an error
   * to refuse. The authority is still checked. Default: Node's check.
   */
  checkServerIdentity?: (hostname: string, certificate: PeerCertificate) => Error | undefined
  /** `false` accepts any certificate, which lets anyone on the way read the traffic. Default: `true`. */
  rejectUnauthorized?: boolean
}

const PARTS = ['ca', 'cert', 'key'] as const

const text = z.string().min(1)
const pem = z.union([text, z.instanceof(Uint8Array)], 'expected PEM, as a string or a Buffer')

const tlsOptions = z
  .strictObject({
    ca: pem.optional(),
    caFile: text.optional(),
    cert: pem.optional(),
    certFile: text.optional(),
    key: pem.optional(),
    keyFile: text.optional(),
    passphrase: z.string().optional(),
    servername: text.optional(),
    checkServerIdentity: z
      .custom<TlsOptions['checkServerIdentity']>((given) => typeof given === 'function', 'expected a function')
      .optional(),
    rejectUnauthorized: z.boolean().default(true),
  })
  .refine(
    (tls) => PARTS.every((part) => tls[part] === undefined || tls[`${part}File`] === undefined),
    'give each of ca, cert and key itself or as a file, not both',
  )
  .refine(
    (tls) => ((tls.cert ?? tls.certFile) === undefined) === ((tls.key ?? tls.keyFile) === undefined),
    'a client certificate and its key go together',
  )

/** The zod schema of an adapter's `tls?: boolean | TlsOptions`. Its output is `undefined` where there is no TLS. */
export const tlsSchema: z.ZodType<TlsOptions | undefined> = z
  .preprocess((given) => (given === true ? {} : given === false ? undefined : given), tlsOptions.optional())
  .optional()

/** What `tls.connect` takes, with the files read. Rejects with `TLS_FAILED` if a file, certificate or key is unusable. */
export async function loadTls(tls: TlsOptions | undefined): Promise<ConnectionOptions | undefined> {
  if (tls === undefined) return undefined
  const { passphrase, servername, checkServerIdentity, rejectUnauthorized = true } = tls
  try {
    const [ca, cert, key] = await Promise.all(PARTS.map((part) => readPart(tls, part)))
    const given = Object.entries({ ca, cert, key, passphrase, servername, checkServerIdentity }).filter(
      ([, value]) => value !== undefined,
    )
    const options: ConnectionOptions = { ...Object.fromEntries(given), rejectUnauthorized }
    createSecureContext(options)
    return options
  } catch (cause) {
    throw new WaybillError('TLS_FAILED', `Cannot use the TLS options: ${messageOf(cause)}`)
  }
}

async function readPart(tls: TlsOptions, part: (typeof PARTS)[number]): Promise<Buffer | undefined> {
  const path = tls[`${part}File`]
  // Node's message would repeat the path, which is the key itself if that was given in its place.
  const content = await (path === undefined ? Promise.resolve(tls[part]) : readFile(path)).catch((error: unknown) => {
    throw new Error(`${part}File cannot be read (${String((error as NodeJS.ErrnoException).code)})`)
  })
  if (content === undefined) return undefined
  const bytes = Buffer.from(content)
  // Node takes anything for a list of authorities, and then trusts none.
  if (bytes.includes('-----BEGIN ')) return bytes
  throw new Error(path === undefined ? `${part} is not PEM. For a path, use ${part}File` : `${part}File is not PEM`)
}
