import type { Subscription } from '../../contracts/channel.js'
import { inKeyOrder } from '../../operations/dead-letters.js'
import { withDefaults } from '../../receiving/deliveries/foreign.js'
import type { DeadLetterQueue, StoredLetter } from '../../transport/spi/dead-letters.js'
import type { Failure, Message } from '../../transport/spi/message.js'
import { withSameIdScope } from '../brokers.js'
import type { MigrationContext } from '../context.js'

/** Ends the ref of a dead letter each time that it is stored again on its broker, which may know a letter by its ref. */
const AGAIN = '~'

/**
 * Stores each of the old broker's dead letters on the new one, and then removes it. One that an interrupted run has
 * stored is known by its ref, and is not stored twice.
 */
export async function moveDeadLetters(
  subscription: Subscription,
  { from, to }: MigrationContext,
  signal: AbortSignal,
  onMoved: () => void,
): Promise<void> {
  const { channel } = subscription
  const [source, target] = [from, to].map(({ link }) => link.current().connection.deadLetters(subscription)) as [
    DeadLetterQueue,
    DeadLetterQueue,
  ]
  const stored = new Set<string>()
  for await (const page of target.scan()) for (const { message } of page) stored.add(firstRefOf(message.failure))

  for await (const page of source.scan()) {
    if (signal.aborted) return
    await inKeyOrder([...page], async (letter) => {
      const message = withSameIdScope(complete(letter, subscription), channel, from.link, to.link)
      if (!stored.has(firstRefOf(message.failure))) await target.write(message)
      await letter.remove()
      onMoved()
    })
  }
}

/**
 * A redrive sends a key's dead letters in the order of the queue, where moved ones lie behind those that failed on the
 * new broker. So each letter that is ahead of an older one of its key is stored again, at the end.
 */
export async function restoreKeyOrder(
  subscription: Subscription,
  { to }: MigrationContext,
  signal: AbortSignal,
): Promise<void> {
  const queue = to.link.current().connection.deadLetters(subscription)
  const letters: { key: string | undefined; ref: string; failedAt: number }[] = []
  for await (const page of queue.scan()) {
    for (const { message } of page)
      letters.push({ key: message.key, ref: message.failure.ref, failedAt: message.failure.failedAt })
  }
  const misplaced = aheadOfOlder(letters)
  if (misplaced.size === 0) return
  const refs = new Set(letters.map(({ ref }) => ref))

  for await (const page of queue.scan()) {
    if (signal.aborted) return
    await inKeyOrder(
      page.filter(({ message }) => misplaced.has(message.failure.ref)),
      async (letter) => {
        const message = complete(letter, subscription)
        const ref = message.failure.ref + AGAIN
        if (!refs.has(ref)) await queue.write({ ...message, failure: { ...message.failure, ref } })
        await letter.remove()
      },
    )
  }
}

/** The refs of the letters that come before an older one of their key, or before their own copy. */
export function aheadOfOlder(
  letters: readonly { key: string | undefined; ref: string; failedAt: number }[],
): Set<string> {
  const oldestBehind = new Map<string | undefined, number>()
  const behind = new Set<string>()
  const misplaced = new Set<string>()
  for (const { key, ref, failedAt } of letters.toReversed()) {
    const oldest = oldestBehind.get(key) ?? Infinity
    if (failedAt > oldest || behind.has(ref + AGAIN)) misplaced.add(ref)
    oldestBehind.set(key, Math.min(oldest, failedAt))
    behind.add(ref)
  }
  return misplaced
}

function firstRefOf({ ref }: Failure): string {
  return ref.split(AGAIN)[0] ?? ref
}

/** A dead letter that the broker moved itself may be a foreign message with nothing but a body. */
function complete({ message }: StoredLetter, { channel }: Subscription): Message & { failure: Failure } {
  const { failure } = message
  return { ...withDefaults(message, failure.ref, channel.contract, { now: () => failure.failedAt }), failure }
}
