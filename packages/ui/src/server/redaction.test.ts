import { expect, it } from 'vitest'
import { redactorWith } from './redaction.js'

const redact = redactorWith({})

it.each([
  ['Authorization: Basic c2VjcmV0 was refused', 'Authorization: Basic *** was refused'],
  ['sent Bearer abc.def.ghi', 'sent Bearer ***'],
  ['GET /pay?access_token=abc&cents=5', 'GET /pay?access_token=***&cents=5'],
  ["host=db password='hunter22' user=app", "host=db password='***' user=app"],
  ['{"client_secret": "a b","apiKey":"k"}', '{"client_secret": "***","apiKey":"***"}'],
])('hides the credential in %s', (text, shown) => expect(redact(text)).toBe(shown))

it.each(['payload.password: Too short', 'Unexpected token: x', 'The Bearer token expired.', 'Basic validation failed'])(
  'leaves %s',
  (text) => expect(redact(text)).toBe(text),
)
