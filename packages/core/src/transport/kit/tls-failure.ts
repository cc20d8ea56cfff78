import { isError, WaybillError } from '../../support/errors.js'

const UNTRUSTED = "Give the authority that signed the broker's certificate as the TLS option ca or caFile."

/** By the `code` of Node's error. The first that matches counts. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, 'Connect by a name that the certificate has, or set the TLS option servername.'],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, "Renew the broker's certificate, or check this machine's clock."],
  [/SELF_SIGNED_CERT|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)$|^INVALID_CA$/, UNTRUSTED],
  [
    /^ERR_SSL_.*ALERT_.*(CERTIFICATE|UNKNOWN_CA|HANDSHAKE_FAILURE)/,
    'Give a client certificate that the broker trusts.',
  ],
  [/^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/, 'Check that this port speaks TLS.'],
]

const LONGEST_CHAIN = 8

/** `TLS_FAILED`, if `error` or one of its causes is a failed handshake that no retry can fix. `broker` names the other side in the message. */
export function tlsFailure(error: unknown, broker: string): WaybillError | undefined {
  for (let link = error, depth = 0; isError(link) && depth < LONGEST_CHAIN; link = link.cause, depth++) {
    const { code = '', reason = link.message } = link as { code?: unknown; reason?: unknown }
    const advice = ADVICE.find(([pattern]) => pattern.test(String(code)))?.[1]
    if (advice === undefined) continue
    return new WaybillError('TLS_FAILED', `TLS with ${broker} failed: ${String(reason)}. ${advice}`, { cause: link })
  }
  return undefined
}
