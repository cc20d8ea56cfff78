import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { host } from '../catalog.js'
import { install } from './install.js'
import type { Recipe } from './recipe.js'
import { run } from './run.js'
import { node } from './tools.js'

// fauxqs's own entry point listens on every interface, and `buildApp` alone keeps nothing on disk. So this wires
// the stores up as that entry point does, through modules that are internal to the pinned version.
const program = `
import { buildApp } from 'fauxqs'
import { PersistenceManager } from './node_modules/fauxqs/dist/persistence.js'
import { SnsStore } from './node_modules/fauxqs/dist/sns/snsStore.js'
import { SqsStore } from './node_modules/fauxqs/dist/sqs/sqsStore.js'

const [host, port, data] = process.argv.slice(1)
const [sqsStore, snsStore, persistence] = [new SqsStore(), new SnsStore(), new PersistenceManager(data)]
// In WAL mode this still survives SIGKILL, and spares a disk flush per message.
persistence.db.exec('PRAGMA synchronous = NORMAL')
// Its own version writes NULL to a NOT NULL column, which drops a message whose visibility is set to 0.
const ready = persistence.db.prepare('UPDATE sqs_messages SET receipt_handle = NULL, visibility_deadline = NULL WHERE message_id = ?')
persistence.updateMessageReady = (id) => ready.run(id)
persistence.loadSqsAndSns(sqsStore, snsStore)
for (const holder of [sqsStore, snsStore, ...sqsStore.allQueues()]) holder.persistence = persistence
await buildApp({ logger: false, stores: { sqsStore, snsStore } }).listen({ host, port: Number(port) })
`

/** The SQS and SNS emulator fauxqs, from npm. */
export const sqs: Recipe = async ({ directory, version, ports }, progress) => {
  const file = await node(progress)
  const home = await install({ name: 'fauxqs', version }, progress, async (prefix) => {
    await writeFile(join(prefix, 'package.json'), JSON.stringify({ dependencies: { fauxqs: version } }))
    const args = ['install', '--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund', '--no-engine-strict']
    await run({ file: 'npm', args, cwd: prefix })
  })
  const args = ['--input-type=module', '--eval', program, host, String(ports.client), join(directory, 'data')]
  return [{ file, args, cwd: home, env: { AWS_EC2_METADATA_DISABLED: 'true', NODE_OPTIONS: '' } }]
}
