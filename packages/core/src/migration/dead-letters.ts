import type { Subscription } from '../contracts/channel.js'
import type { Link } from '../routing/link.js'
import { hasCode } from '../support/errors.js'
import type { DeadLetterQueue } from '../transport/spi/dead-letters.js'
import { withSameIdScope } from './brokers.js'
import type { MigrationContext } from './context.js'

/**
 * A subscription's dead letters on both brokers as one queue, with the old broker's first. A redrive goes where a send
 * would, behind the key's other messages. A broker that does not have the subscription is left out.
 */
export async function deadLettersOnBoth(
  { channel }: Subscription,
  open: (link: Link) => Promise<DeadLetterQueue>,
  { from, to, cut, signal }: MigrationContext,
): Promise<Pick<DeadLetterQueue, 'scan' | 'requeue'>> {
  const opened = await Promise.allSettled([open(from.link), open(to.link)])
  const failures = opened.flatMap((each) => (each.status === 'rejected' ? [each.reason as Error] : []))
  const fatal = failures.find((error) => !hasCode(error, 'UNKNOWN_GROUP', 'TOPOLOGY_MISSING'))
  if (fatal !== undefined) throw fatal
  const [onOld, onNew] = opened.map((each) => (each.status === 'fulfilled' ? each.value : undefined))
  const [beforeCut, afterCut] = [onOld ?? onNew, onNew ?? onOld]
  if (beforeCut === undefined || afterCut === undefined) throw failures[0] as Error

  // A redrive requeues the letters of one page before it reads the next.
  let source = from.link
  return {
    async *scan() {
      // The new broker's scan begins first, or it would also show the old broker's letters that were redriven and failed again.
      const pages = onNew?.scan()[Symbol.asyncIterator]()
      try {
        let next = await pages?.next()
        source = from.link
        if (onOld !== undefined) yield* onOld.scan()
        source = to.link
        for (; next !== undefined && next.done !== true; next = await pages?.next()) yield next.value
      } finally {
        await pages?.return?.()
      }
    },
    async requeue(message) {
      const startsOnOld = cut.startsOnOld(channel.ordered)
      if (!startsOnOld && channel.ordered && !(await cut.until(cut.passesAt, signal)))
        throw new Error('the bus stopped')
      const queue = startsOnOld ? beforeCut : afterCut
      const copy = withSameIdScope(message, channel, source, queue === onOld ? from.link : to.link)
      await queue.requeue(queue === onNew && !startsOnOld && channel.ordered ? { ...copy, cutAt: cut.at } : copy)
    },
  }
}
