import { ignore, LinkedList, Semaphore, within } from '@waybill/core/transport'
import type { Client } from './client.js'

/**
 * How many requests of each kind one connection has open. A service with many ordered contracts makes thousands as it
 * starts, and the last would time out in the server's queue.
 */
const AT_ONCE = { info: 256, create: 16 }

/** The server answers questions only while it has nothing to create, so creations give way to one that is this old. */
const QUESTION_WAIT_MS = 1000

type Kind = keyof typeof AT_ONCE

interface Turns extends Record<Kind, Semaphore> {
  readonly questions: LinkedList<{ readonly askedAt: number; readonly answer: Promise<unknown> }>
}

const turnsOf = new WeakMap<Client, Turns>()

/** Makes a request once there is room for it, so that its time limit counts from then. */
export async function limited<T>(client: Client, kind: Kind, request: () => Promise<T>): Promise<T> {
  const { clock, signal } = client.context
  const turns: Turns = turnsOf.get(client) ?? {
    info: new Semaphore(AT_ONCE.info),
    create: new Semaphore(AT_ONCE.create),
    questions: new LinkedList(),
  }
  turnsOf.set(client, turns)
  const granted = turns[kind].acquire({ active: true })
  if (granted !== true) await granted
  try {
    if (kind === 'info') {
      const answer = request()
      const seat = turns.questions.add({ askedAt: clock.monotonic(), answer })
      return await answer.finally(() => seat.remove())
    }
    const oldest = turns.questions.first()?.item
    if (oldest !== undefined && clock.monotonic() - oldest.askedAt > QUESTION_WAIT_MS) {
      const answers = Promise.allSettled(turns.questions.items().map(({ answer }) => answer))
      await within(answers, QUESTION_WAIT_MS, { clock, signal }).catch(ignore)
    }
    return await request()
  } finally {
    turns[kind].release()
  }
}
