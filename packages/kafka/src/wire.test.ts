import { expect, test } from 'vitest'
import type { Message, ReceivedMessage } from 'waybill/transport'
import { fromRecord, toRecord } from './wire.js'

const STRUCTURED = 'application/cloudevents+json'

function read(headers: Record<string, string>, value: Uint8Array | null): ReceivedMessage {
  return fromRecord({ offset: 0, createdAt: 1, writtenAt: 1, key: null, value: Buffer.from(value ?? []), headers })
}

/** The record that a retry or a dead letter stores. */
function copyOf(received: ReceivedMessage) {
  const message: Message = { ...received, id: 'e1', type: 'paid', source: 'test', sentAt: 1 }
  return toRecord(message, undefined)
}

test.each([
  [{}, 'application/json'],
  [{ 'content-type': 'application/json' }, 'application/json'],
  [{ 'content-type': 'application/x-protobuf' }, 'application/x-protobuf'],
])('a record with the headers %j is copied with the content type %s', (headers, contentType) => {
  expect(copyOf(read(headers, Buffer.from('{}'))).headers['content-type']).toBe(contentType)
})

test.each([
  [undefined, 'application/json'],
  ['application/vnd.order+json', 'application/vnd.order+json'],
  [STRUCTURED, STRUCTURED],
])('the data of a structured event, of type %s, are copied as %s and not unwrapped again', (datacontenttype, type) => {
  const data = { specversion: '1.0', data: 'inner' }
  const envelope = JSON.stringify({ specversion: '1.0', datacontenttype, data })
  const { headers, value } = copyOf(read({ 'content-type': STRUCTURED }, Buffer.from(envelope)))
  expect(headers['content-type']).toBe(type)
  expect(Buffer.from(read(headers as Record<string, string>, value).body).toString()).toBe(JSON.stringify(data))
})
