// fauxqs's own entry point listens on every interface, and `buildApp` alone keeps nothing on disk. So this program
// sets up the stores as that entry point does, through modules that are internal to the pinned version.
export const fauxqsProgram = `import { buildApp } from 'fauxqs'
import { PersistenceManager } from './node_modules/fauxqs/dist/persistence.js'
import { SnsStore } from './node_modules/fauxqs/dist/sns/snsStore.js'
import { SqsStore } from './node_modules/fauxqs/dist/sqs/sqsStore.js'

const [host, port, data] = process.argv.slice(-3)
const [sqsStore, snsStore, persistence] = [new SqsStore(), new SnsStore(), new PersistenceManager(data)]
// In WAL mode this still survives SIGKILL, and spares a disk flush per message.
persistence.db.exec('PRAGMA synchronous = NORMAL')
// Its own version writes NULL to a NOT NULL column, which drops a message whose visibility is set to 0.
const ready = persistence.db.prepare('UPDATE sqs_messages SET receipt_handle = NULL, visibility_deadline = NULL WHERE message_id = ?')
persistence.updateMessageReady = (id) => ready.run(id)
// Its own version replaces the row, which takes the queue's messages with it whenever the queue is tagged.
persistence.stmts.insertQueue = persistence.db.prepare('INSERT INTO sqs_queues VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET tags = excluded.tags')
persistence.loadSqsAndSns(sqsStore, snsStore)
for (const holder of [sqsStore, snsStore, ...sqsStore.allQueues()]) holder.persistence = persistence
await buildApp({ logger: false, stores: { sqsStore, snsStore } }).listen({ host, port: Number(port) })
`
