import { createHash, createHmac } from 'node:crypto'
import type { IncomingMessage } from 'node:http'

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex')

/** Checks a request as it arrived against AWS's Signature Version 4, which the emulator does not. */
export function isSignedBy(
  secret: string,
  scopeEnd: string,
  { method, url, headers }: IncomingMessage,
  body: string,
): boolean {
  const pattern = /Credential=[^/]+\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/
  const [, scope = '', signed = '', signature] = pattern.exec(headers.authorization ?? '') ?? []
  const names = signed.split(';')
  const needed = ['host', ...Object.keys(headers).filter((name) => name.startsWith('x-amz-'))]
  const lines = names.map((name) => `${name}:${String(headers[name])}`)
  const canonical = [method, url, '', ...lines, '', signed, sha256(body)].join('\n')
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical)].join('\n')
  let key = Buffer.from(`AWS4${secret}`)
  for (const part of [...scope.split('/'), text]) key = createHmac('sha256', key).update(part).digest()
  return key.toString('hex') === signature && scope.endsWith(scopeEnd) && needed.every((name) => names.includes(name))
}
