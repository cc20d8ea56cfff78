import fc from 'fast-check'
import { expect, it } from 'vitest'
import { commonParts, patternOf as patternOfLetter } from './error-pattern.js'

const ids = { id: 'first', key: 'ada', correlationId: 'first', body: Buffer.from('{"invoice":"INV-1","cents":500}') }
const otherIds = { id: 'second', key: 'bo', correlationId: 'second', body: Buffer.from('{"invoice":"INV-2"}') }
const patternOf = (error: string, letter: typeof ids) => patternOfLetter({ ...letter, error })

it.each([
  ['Account acct-17 is frozen.', 'Account acct-2041 is frozen.', 'Account * is frozen.'],
  ['The account of ada is frozen', 'The account of bo is frozen', 'The account of * is frozen'],
  ['Short by 12.50 EUR', 'Short by 7 EUR', 'Short by * EUR'],
  ['No mailbox ada@example.com', 'No mailbox cy@example.org', 'No mailbox *'],
  ['connect ECONNREFUSED 10.0.0.1:5432', 'connect ECONNREFUSED 10.0.0.2:5432', 'connect ECONNREFUSED *:5432'],
  ['payload.items[0].cents: Too small', 'payload.items[12].cents: Too small', 'payload.items[*].cents: Too small'],
  ['Need $1,200.50', 'Need $7', 'Need $*'],
  ['INV-1 is closed', 'INV-2 is closed', '* is closed'],
  ['Cannot refund 500', 'Cannot refund 75', 'Cannot refund *'],
  ['No customer cus_QkLmPzXwRt', 'No customer cus_aBcdEfGhij', 'No customer *'],
  ['Closed since Sat Jan 02 2027', 'Closed since Mon Feb 01 2027', 'Closed since * * * 2027'],
  ['订单1241不存在', '订单7不存在', '订单*不存在'],
  ['Timed out\n  after 31 ms', 'Timed out after 5 ms', 'Timed out after * ms'],
])('groups %j with %j', (one, other, shown) => {
  const [a, b] = [patternOf(one, ids), patternOf(other, otherIds)]
  expect(a.signature).toBe(b.signature)
  expect(commonParts(a.parts, b.parts).join('')).toBe(shown)
})

it.each([
  ['Request failed with status code 402', 'Request failed with status code 503'],
  ['Gateway said 401', 'Gateway said 429'],
  ['card declined, code 05', 'card declined, code 51'],
  ['E1001', 'E2002'],
  ['ORA-00060: failed', 'ORA-00001: failed'],
  ['ERR_TLS1_ALERT', 'ERR_HTTP2_SESSION'],
  ['17', '23'],
  ['订单1241不存在', '用户88余额不足'],
  ['HTTP 404', 'HTTP 500'],
  ['SQLSTATE 23505', 'SQLSTATE 40P01'],
  ['column "cents" does not exist', 'column "currency" does not exist'],
  ['Card 4242 was declined', 'Card 4242 has expired'],
])('keeps %j apart from %j', (one, other) => {
  expect(patternOf(one, ids).signature).not.toBe(patternOf(other, ids).signature)
})

it('gives one signature whatever UUID, amount and time an error names', () => {
  const signatureOf = (id: string, cents: number, at: Date) =>
    patternOf(`Payment ${id} of ${cents} cents failed at ${at.toISOString()}`, ids).signature
  const date = fc.date({ min: new Date(0), max: new Date('2100-01-01'), noInvalidDate: true })
  const expected = signatureOf('0f8fad5b-d9cb-469f-a165-70867728950e', 1, new Date(0))
  fc.assert(
    fc.property(fc.uuid(), fc.integer({ min: 600 }), date, (...values) => {
      expect(signatureOf(...values)).toBe(expected)
    }),
    { seed: 1 },
  )
})
