export { kyselyOn, type KyselyOnOptions } from './handler.js'
export { asTransaction, type KyselyTransaction } from './outbox.js'
