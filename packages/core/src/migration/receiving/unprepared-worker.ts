import { keepsCopies, titleOf, type Subscription } from '../../contracts/channel.js'
import type { Disposition, Job } from '../../receiving/deliveries/job.js'
import type { MigrationHooks } from '../../receiving/migration-hooks.js'
import type { Link } from '../../routing/link.js'
import type { Runtime } from '../../runtime/runtime.js'
import { redactError } from '../../support/logger.js'
import { Journal } from '../journal.js'
import { isControlMessage } from './control-messages.js'

/** The part of a worker without `migrating`: at the first sign that its contract is being moved, it announces its group. */
export function unpreparedWorker(subscription: Subscription, link: Link, runtime: Runtime): MigrationHooks {
  const { service, namespace, clock, logger } = runtime
  let noticed = false

  function notice(): void {
    noticed = true
    const text = `Another process is moving ${titleOf(subscription)} off ${link.title}. Deploy this service with migrating() too`
    logger.warn({ contract: subscription.channel.contract, group: subscription.group }, text)
    if (!keepsCopies(subscription)) return
    new Journal(() => link.current(), namespace, clock)
      .write({ kind: 'unprepared', service, subscription })
      .catch((err: unknown) => logger.debug({ err: redactError(err) }, 'The group could not be announced'))
  }

  return {
    admit({ message, isForAnotherGroup }: Job): Disposition | 'run' {
      if (!noticed && (message.copiedAt !== undefined || isControlMessage(message))) notice()
      return isForAnotherGroup ? 'ack' : 'run'
    },
  }
}
