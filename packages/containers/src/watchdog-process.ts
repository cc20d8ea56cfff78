// Removes one container when its standard input ends, which is when the process that started this one has ended.
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { ServerContainer } from './container.js'

/** The engine may still be making a container that the ended process asked for. */
const SECOND_LOOK_MS = 5000

const container = new ServerContainer(process.argv[2] ?? '')
await text(process.stdin)
await container.remove()
await sleep(SECOND_LOOK_MS)
await container.remove()
