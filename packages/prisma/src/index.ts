export { prismaOn, type PrismaClientLike, type PrismaTransactionOf } from './handler.js'
export { asTransaction, type PrismaTransaction } from './outbox.js'
export { prismaPool } from './pool.js'
