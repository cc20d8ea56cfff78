import fc from 'fast-check'
import { expect, test } from 'vitest'
import { inBinaryMode } from './structured-mode.js'

const headers = { 'content-type': 'application/cloudevents+json; charset=utf-8' }
const unpack = (text: string) => inBinaryMode({ headers, value: Buffer.from(text) })

test('the data of an envelope come out as they were written, whatever surrounds them', () => {
  const property = fc.property(fc.jsonValue(), fc.jsonValue(), fc.nat(2), (data, other, indent) => {
    const envelope = { specversion: '1.0', before: { data: other }, data, after: [other, 'data'], id: 'e1' }
    const { headers, value } = unpack(JSON.stringify(envelope, undefined, indent))
    expect(JSON.stringify(JSON.parse(String(value)))).toBe(JSON.stringify(data))
    expect(headers).toMatchObject({ ce_id: 'e1' })
    expect(headers).not.toHaveProperty('ce_data')
  })
  fc.assert(property, { seed: 1 })
})

test.each([
  ['"data": 12345678901234567890.10', '12345678901234567890.10'],
  ['"data_base64":"e30="', '{}'],
  ['"datacontenttype":"text/plain","data":"{}"', '{}'],
  ['"datacontenttype":"application/vnd.x+json","data":"{}"', '"{}"'],
  ['"id":"no data"', 'null'],
])('%s is the body %s', (members, body) => {
  expect(String(unpack(`{"specversion":"1.0",${members}}`).value)).toBe(body)
})

test.each(['{"specversion":"1.0"', 'null', '{"data":1}', ''])('the unreadable envelope %j keeps its bytes', (text) => {
  expect(unpack(text)).toEqual({ headers, value: Buffer.from(text) })
})
