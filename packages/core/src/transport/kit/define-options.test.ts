import { expect, it } from 'vitest'
import { z } from 'zod'
import { defineOptions } from './define-options.js'
import { parseBrokerUrl } from './url.js'

const { parseSettings, settingsFromUrl } = defineOptions({
  transport: 'Acme',
  shared: ['hosts', 'tls'],
  reservedClientOptions: { servers: 'use hosts' },
  schema: z.strictObject({
    password: z.string().optional(),
    windowMs: z.int().optional(),
    clientOptions: z.looseObject({}).optional(),
  }),
  finish(options, refuse) {
    const { windowMs = options.leaseMs } = options
    if (windowMs > options.leaseMs) refuse('windowMs must not be above leaseMs')
    return { ...options, windowMs }
  },
  url: {
    tlsScheme: 'acmes',
    parameters: ['windowMs'],
    options: ({ path, password, query }, refuse) => (path === '' ? { ...query, password } : refuse('It takes no path')),
  },
})

it('gives the same settings for options and for their URL', () => {
  const settings = parseSettings({ hosts: ['a', 'b:1'], tls: { caFile: '7' }, password: 'p', leaseMs: 2000 })
  expect(settings).toMatchObject({ windowMs: 2000, sendTimeoutMs: 30_000, tls: { rejectUnauthorized: true } })
  expect(settingsFromUrl(parseBrokerUrl('acmes://u:p@a,b:1?caFile=7&leaseMs=2000'))).toEqual(settings)
  expect(settingsFromUrl(parseBrokerUrl('acme://a?windowMs=5'))).toMatchObject({ windowMs: 5 })
  expect(settingsFromUrl(parseBrokerUrl('acme://a')).tls).toBeUndefined()
})

it.each([
  [undefined, /Expected an object/],
  [{ hosts: [], leaseMs: 1, windowMs: 'hunter2', typo: 1 }, /leaseMs.*hosts.*windowMs.*typo/],
  [{ hosts: ['a'], tls: 'hunter2' }, /tls: /],
  [{ hosts: ['a'], clientOptions: [] }, /clientOptions: expected an object/],
  [{ hosts: ['a'], clientOptions: { servers: 'hunter2' } }, /clientOptions.servers: is set by Waybill: use hosts/],
  [{ hosts: ['a'], windowMs: 30_001 }, /must not be above leaseMs/],
])('refuses the options %j, and names each problem but no value', (options, problem) => {
  const parse = () => parseSettings(options)
  expect(parse).toThrow(expect.objectContaining({ code: 'INVALID_OPTIONS' }) as Error)
  expect(parse).toThrow(problem)
  expect(parse).toThrow(/^Invalid options for the Acme transport\. (?!.*hunter2)/)
})

it.each([
  ['acme://a?password=hunter2', /no parameter "password"/],
  ['acme://a?hosts=b&constructor=1', /no parameter "hosts", "constructor"/],
  ['acme://a?caFile=ca.pem', /caFile needs TLS: use acmes:/],
  ['acme://u:hunter2@a/path', /no path/],
  ['acme://a?leaseMs=soon', /leaseMs/],
  ['acme://', /at least one host/],
])('refuses the URL %s', (url, problem) => {
  const parse = () => settingsFromUrl(parseBrokerUrl(url))
  expect(parse).toThrow(expect.objectContaining({ code: 'INVALID_URL' }) as Error)
  expect(parse).toThrow(problem)
  expect(parse).toThrow(/^Invalid Acme URL\. (?!.*hunter2)/)
})

it('takes TLS only where it is shared, and without a TLS scheme turns it on by its parameters', () => {
  const url = parseBrokerUrl('acme://?servername=a')
  expect(defineOptions({ transport: 'Acme', shared: ['tls'] }).settingsFromUrl(url).tls?.servername).toBe('a')
  const plain = defineOptions({ transport: 'Acme' })
  expect(() => plain.settingsFromUrl(url)).toThrow('servername')
  expect(() => plain.parseSettings({ tls: true })).toThrow('tls')
})
