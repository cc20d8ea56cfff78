/** What the other folders may use of amqplib. */
export { IllegalOperationError } from 'amqplib'
export type { Channel as AmqpChannel, ConfirmChannel, Message as AmqpMessage, Options, Replies } from 'amqplib'
