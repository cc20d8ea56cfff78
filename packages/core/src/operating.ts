/** What the `waybill` command is written against. It is not published. */
export { applicationOf } from './bus/application.js'
export type { Application, Finding, HandlerInfo, Operator, Refusal, Survey } from './bus/application-types.js'
