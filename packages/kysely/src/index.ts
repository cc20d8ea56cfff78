export { kyselyOn, type KyselyOnOptions } from './handler.js'
export { asTransaction } from './outbox.js'
