import { parseBrokerUrl } from '@waybill/core/internal'
import { expect, test } from 'vitest'
import { parseSettings, settingsFromUrl } from './options.js'

const read = (url: string) => settingsFromUrl(parseBrokerUrl(url))

test('a URL gives the region, the endpoint, the keys and the timing', () => {
  expect(read('sqs://KEY:s%2Fe/c@eu-west-1?endpoint=http://127.0.0.1:4566&pollWaitMs=5000')).toMatchObject({
    region: 'eu-west-1',
    endpoint: 'http://127.0.0.1:4566',
    credentials: { accessKeyId: 'KEY', secretAccessKey: 's/e/c' },
    pollWaitMs: 5000,
  })
})

test.each([
  'sqs://',
  'sqs://localhost:4566',
  'sqs://eu-west-1,eu-west-2',
  'sqs://eu-west-1/queue',
  'sqs://eu-west-1?endpont=http://127.0.0.1',
  'sqs://eu-west-1?endpoint=127.0.0.1:4566',
  'sqs://eu-west-1?endpoint=http://user:hunter2@my-host',
  'sqs://eu-west-1?endpoint=http://user:hunter2%40my-host',
  'sqs://eu-west-1?region=us-east-1',
  'sqs://KEY@eu-west-1',
  'sqs://KEY:hunter2@eu-west-1?pollWaitMs=1500',
  'sqs://eu-west-1?pollWaitMs=20000',
  'sqs://eu-west-1?idlePollWaitMs=21000',
  'sqs://eu-west-1?kmsKeyId=alias/aws/sqs',
  'sqs://eu-west-1?maxMessageBytes=1048577',
])('%s is refused, without showing a secret', (url) => {
  expect(() => read(url)).toThrow(expect.objectContaining({ code: 'INVALID_URL' }))
  expect(() => read(url)).not.toThrow(/hunter2/)
})

test('the default poll ends before a stop gives up on it', () => {
  expect(parseSettings({ region: 'eu-west-1' }).pollWaitMs).toBe(2000)
  expect(parseSettings({ region: 'eu-west-1', requestTimeoutMs: 2000 }).pollWaitMs).toBe(1000)
})

test('a URL gives the TLS files of a private endpoint', () => {
  const { tls } = read('sqs://eu-west-1?endpoint=https://127.0.0.1&caFile=/etc/ca.pem&servername=broker.test')
  expect(tls).toMatchObject({ caFile: '/etc/ca.pem', servername: 'broker.test', rejectUnauthorized: true })
})

test.each([
  [{ tls: {} }, /tls.*https:/s],
  [{ tls: {}, endpoint: 'http://127.0.0.1' }, /tls.*https:/s],
  [{ tls: {}, endpoint: 'https://127.0.0.1', clientOptions: { requestHandler: {} } }, /tls.*requestHandler/s],
  [{ tags: { 'aws:team': 'a' } }, /tags.*neither aws:/s],
  [{ clientOptions: null }, /clientOptions.*expected an object/s],
  [{ clientOptions: { maxAttempts: 3 } }, /maxAttempts.*set by Waybill/s],
  [{ clientOptions: { credentials: { secretAccessKey: 'hunter2' } } }, /use the option credentials/],
])('%j is refused, since it would not have its effect', (options, message) => {
  const parse = () => parseSettings({ region: 'eu-west-1', ...(options as object) })
  expect(parse).toThrow(message)
  expect(parse).not.toThrow(/hunter2/)
})

test('clientOptions are passed on, also those that only a later SDK knows', () => {
  const clientOptions = { profile: 'payments', useFipsEndpoint: true, addedLater: 1 }
  expect(parseSettings({ region: 'eu-west-1', clientOptions }).clientOptions).toEqual(clientOptions)
})
