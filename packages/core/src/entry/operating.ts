/** What the `waybill` command is written against. It is not published. */
export { allowStart, applicationOf, forbidStart } from '../bus/application.js'
export type { Application, HandlerInfo, Operator, OperatorOptions, TopologyDiff } from '../bus/application-types.js'
export type { ResourceDiff, Refusal } from '../routing/provisioning/diff.js'
export { isContract } from '../contracts/contract.js'
export { DEAD_LETTER_REASONS } from '../transport/spi/message.js'
export { OUTBOX_STATES, type OutboxAdmin, type OutboxRow, type OutboxState } from '../storage/outbox.js'
export type { MigrationAdmin, MigrationStatus, Moved, SubscriptionStatus } from '../migration/admin-types.js'
export { brokersOf, brokerTitle, isSameBroker } from '../routing/brokers.js'
