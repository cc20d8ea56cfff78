// Sends one message through the broker at a URL, prints what its handler got, and deletes what it created.
import { argv, stdout } from 'node:process'
import { command, createBus, transportFromUrl } from 'waybill'
import { runCase } from 'waybill/conformance'
import { z } from 'zod'

const url = argv[2]
const Greet = command('greet', { schema: z.object({ name: z.string() }), partitions: 1 })

async function run(scene) {
  // The scene deletes the resources of the contracts that it has set up.
  await scene.sender(Greet)
  const bus = createBus({ service: 'test', namespace: scene.namespace, transport: await transportFromUrl(url) })
  const greeting = new Promise((resolve) => bus.handle(Greet, { delivery: 'at-least-once' }, resolve))
  try {
    await bus.start()
    await bus.send(Greet, { name: 'Ada 🧾' })
    stdout.write(JSON.stringify(await greeting))
  } finally {
    await bus.stop()
  }
}

const { status, detail } = await runCase({ name: 'round trip', guarantee: 'commands', run }, { url })
if (status !== 'passed') throw new Error(detail)
