import { randomUUID } from 'node:crypto'
import type { Subscription } from '../../contracts/channel.js'
import { inKeyOrder } from '../../operations/dead-letters.js'
import { withDefaults } from '../../receiving/deliveries/foreign.js'
import type { StoredLetter } from '../../transport/spi/dead-letters.js'
import type { Failure, Message } from '../../transport/spi/message.js'
import { withSameIdScope } from '../brokers.js'
import type { MigrationContext } from '../context.js'
import { aheadOfOlder, movedRef, nextRef, type PlacedLetter } from './letter-order.js'

/**
 * Stores each of the old broker's dead letters on the new one, and then removes it. One that an interrupted run has
 * stored is known by its ref, and is not stored twice.
 */
export async function moveDeadLetters(
  subscription: Subscription,
  { from, to, cut }: MigrationContext,
  signal: AbortSignal,
  onMoved: () => void,
): Promise<void> {
  const source = from.link.current().connection.deadLetters(subscription)
  const target = to.link.current().connection.deadLetters(subscription)
  const stored = new Set<string>()
  for await (const page of target.scan()) {
    if (signal.aborted) return
    for (const { message } of page) stored.add(message.failure.ref)
  }

  for await (const page of source.scan()) {
    if (signal.aborted) return
    await inKeyOrder([...page], async (letter) => {
      const { id, failure } = letter.message
      // The ref of a foreign message without an id can follow from its content, so it may pass to an equal message.
      const ref = movedRef(id === undefined ? randomUUID() : failure.ref, cut)
      const message = withSameIdScope(withRef(letter, ref, subscription), subscription.channel, from.link, to.link)
      if (!stored.has(ref)) await target.write(message)
      await letter.remove()
      onMoved()
    })
  }
}

/**
 * A redrive sends a key's dead letters in the order of the queue, where moved ones lie behind those that failed on the
 * new broker. So each letter that is ahead of an older one of its key is stored again, at the end. It takes no signal,
 * since a redrive would be out of order if it stopped halfway.
 */
export async function restoreKeyOrder(subscription: Subscription, { to, cut }: MigrationContext): Promise<void> {
  const queue = to.link.current().connection.deadLetters(subscription)
  for (;;) {
    const letters: PlacedLetter[] = []
    for await (const page of queue.scan()) {
      for (const { message } of page)
        letters.push({ key: message.key, ref: message.failure.ref, failedAt: message.failure.failedAt })
    }
    const misplaced = aheadOfOlder(letters, cut)
    if (misplaced.size === 0) return
    const refs = new Set(letters.map(({ ref }) => ref))

    for await (const page of queue.scan()) {
      await inKeyOrder(
        page.filter(({ message }) => misplaced.has(message.failure.ref)),
        async (letter) => {
          const ref = nextRef(letter.message.failure.ref, cut)
          if (!refs.has(ref)) await queue.write(withRef(letter, ref, subscription))
          await letter.remove()
        },
      )
    }
  }
}

/** A dead letter that the broker moved itself may be a foreign message with nothing but a body. */
function withRef({ message }: StoredLetter, ref: string, { channel }: Subscription): Message & { failure: Failure } {
  const { failure } = message
  const complete = withDefaults(message, failure.ref, channel.contract, { now: () => failure.failedAt })
  return { ...complete, failure: { ...failure, ref } }
}
