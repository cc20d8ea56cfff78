import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { generate } from 'selfsigned'
import { host } from './catalog.js'

/** A certificate and its unencrypted PKCS#8 key, as PEM and as the paths of files. */
export interface Identity {
  readonly cert: string
  readonly key: string
  readonly certFile: string
  readonly keyFile: string
}

/** A throw-away certificate authority, and what it has signed. */
export interface Certificates {
  readonly authority: Identity
  /** For `127.0.0.1` and `broker.test`, and on purpose not for `localhost`. */
  readonly server: Identity
  /** With the common name `waybill-client`. */
  readonly client: Identity
  /** Removes the files. */
  remove(): Promise<void>
}

type Options = NonNullable<Parameters<typeof generate>[1]>

/** Makes a new authority each time, so that a second call gives a wrong CA and an untrusted client. */
export async function createCertificates(): Promise<Certificates> {
  const directory = await mkdtemp(join(tmpdir(), 'waybill-certificates-'))
  async function issue(name: string, options: Options): Promise<Identity> {
    const subject = [{ name: 'commonName', value: name }]
    const { cert, private: key } = await generate(subject, { keyType: 'ec', algorithm: 'sha256', ...options })
    const [certFile, keyFile] = [join(directory, `${name}.crt`), join(directory, `${name}.key`)]
    await Promise.all([writeFile(certFile, cert), writeFile(keyFile, key)])
    return { cert, key, certFile, keyFile }
  }

  const authority = await issue(`authority-${directory.slice(-6)}`, {
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  })
  const ca = { cert: authority.cert, key: authority.key }
  const server = await issue('waybill-broker', {
    ca,
    extensions: [
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: [
          { type: 7, ip: host },
          { type: 2, value: 'broker.test' },
        ],
      },
    ],
  })
  const client = await issue('waybill-client', { ca, extensions: [{ name: 'extKeyUsage', clientAuth: true }] })
  return { authority, server, client, remove: () => rm(directory, { recursive: true, force: true }) }
}
