export { sqlOn, type TransactionSqlOf } from './handler.js'
export { asTransaction, type PostgresJsTransaction } from './outbox.js'
export { asPool, type PostgresJs, type PostgresJsPool } from './pool.js'
