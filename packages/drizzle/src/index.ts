export { drizzleOn, type DrizzleDatabase } from './handler.js'
export { asTransaction, type DrizzleTransaction } from './outbox.js'
