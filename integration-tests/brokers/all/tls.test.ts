import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { createServer as createPlainServer, type AddressInfo, type Server } from 'node:net'
import { connect, createServer } from 'node:tls'
import { inspect } from 'node:util'
import { createCertificates } from '@waybill/lab'
import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { createBus, type TlsOptions, type Transport } from 'waybill'
import { memory } from 'waybill/memory'
import { defineOptions, loadTls, parseBrokerUrl } from 'waybill/transport'

const [ours, theirs] = await Promise.all([createCertificates(), createCertificates()])
afterAll(() => Promise.all([ours.remove(), theirs.remove()]))

const caFile = ours.authority.certFile
const mutual = { caFile, certFile: ours.client.certFile, keyFile: ours.client.keyFile }

async function listening(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return (server.address() as AddressInfo).port
}

function demandingServer(): Promise<number> {
  const options = { ...ours.server, ca: ours.authority.cert, requestCert: true }
  return listening(createServer(options, (socket) => socket.end('welcome')))
}

/** Starts a bus whose adapter only makes the TLS handshake and wraps its error, as every adapter does. */
async function start(port: number, tls: TlsOptions): Promise<void> {
  const transport: Transport = {
    ...memory(),
    async connect(context) {
      const socket = connect({ host: '127.0.0.1', port, ...(await loadTls(tls)) })
      await once(socket, 'data')
        .catch((cause: unknown) => Promise.reject(new Error('cannot connect', { cause })))
        .finally(() => socket.destroy())
      return memory().connect(context)
    },
  }
  const bus = createBus({ service: 'tests', transport })
  await bus.start()
  await bus.stop()
}

describe('a handshake', () => {
  it('succeeds with files, with PEM, and with files as Windows saves them', async () => {
    const port = await demandingServer()
    await expect(start(port, mutual)).resolves.toBeUndefined()
    const { cert, key } = ours.client
    await expect(start(port, { ca: Buffer.from(ours.authority.cert), cert, key })).resolves.toBeUndefined()
    const saved = { caFile: ours.authority.cert, certFile: cert, keyFile: key }
    for (const [name, pem] of Object.entries(saved))
      await writeFile(`${caFile}.${name}`, `\uFEFF${pem.replace(/\r?\n/g, '\r\n')}`)
    const files = Object.fromEntries(Object.keys(saved).map((name) => [name, `${caFile}.${name}`]))
    await expect(start(port, { ...files, servername: 'broker.test' })).resolves.toBeUndefined()
  })

  it.each<[string, TlsOptions]>([
    ['ca or caFile', { ...mutual, caFile: undefined }],
    ['ca or caFile', { ...mutual, caFile: theirs.authority.certFile }],
    ['servername', { ...mutual, servername: 'other.test' }],
    ['a client certificate', { caFile }],
    ['caFile cannot be read (ENOENT)', { caFile: `${caFile}.missing` }],
    ['For a path, use caFile', { ca: caFile }],
    ['key values mismatch', { ...mutual, keyFile: theirs.client.keyFile }],
    ['keyFile cannot be read', { ...mutual, keyFile: ours.client.key }],
  ])('fails with advice, and without the key: %s', async (advice, tls) => {
    const error: unknown = await start(await demandingServer(), tls).catch((thrown: unknown) => thrown)
    expect(error).toMatchObject({ code: 'TLS_FAILED', message: expect.stringContaining(advice) as string })
    expect(inspect(error, { depth: 10 })).not.toContain(ours.client.key.split('\n')[1])
  })

  it('fails at a port that does not speak TLS', async () => {
    const port = await listening(createPlainServer((socket) => socket.resume().end('this is plain text\r\n')))
    await expect(start(port, mutual)).rejects.toThrow('Check that this port speaks TLS')
  })
})

describe('the TLS options', () => {
  const parsers = defineOptions({
    transport: 'Acme',
    shared: ['tls'],
    url: { tlsScheme: 'acmes' },
  })

  it('verify by default, and are absent without TLS', () => {
    const parsed = [true, {}, false, undefined].map((tls) => parsers.parseSettings({ tls }).tls)
    expect(parsed).toEqual([{ rejectUnauthorized: true }, { rejectUnauthorized: true }, undefined, undefined])
  })

  it.each([
    [{ cert: 'a' }, 'go together'],
    [{ ca: 'a', caFile: 'b' }, 'not both'],
    [{ CA: 'a' }, 'CA'],
  ])('refuse %o', (tls, cause) => {
    expect(() => parsers.parseSettings({ tls })).toThrow(cause)
  })

  it('are not dropped in silence from a URL without TLS', () => {
    expect(() => parsers.settingsFromUrl(parseBrokerUrl('acme://broker?caFile=ca.pem'))).toThrow('caFile needs TLS')
  })
})
