/** What the `waybill` command and its dashboard share. It is not published. */
export { appOf, type App } from './app.js'
export { allBrokers, brokersIn, distinctBrokers, nameOf, type BrokerName } from './brokers.js'
export { age, counted, figure, titleOf } from './figures.js'
export { bodyFields, fromJson } from './json-form.js'
export { isCodecSchema, jsonSchemaOf } from './json-schema.js'
export {
  checkRepair,
  decodedBodyOf,
  describeContent,
  hexOf,
  payloadFor,
  withoutSendPrefix,
  type DecodedBody,
  type LetterQueue,
} from './letter-body.js'
export { EXPIRY_WARNING_MS, expiryOf, timeOf } from './letter-times.js'
export { typesOf } from './message-types.js'
export { describeRisk, groupOf, notesOn } from './migration-notes.js'
export { parsePayload } from './parse-payload.js'
export { redactorOf, withoutSecrets } from './secrets.js'
