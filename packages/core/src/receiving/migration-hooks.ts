import type { Link } from '../routing/link.js'
import type { Awaitable } from '../support/sequencer.js'
import type { Message } from '../transport/spi/message.js'
import type { InFlightDeliveries } from './deliveries/in-flight.js'
import type { Disposition, Job } from './deliveries/job.js'
import type { PauseController } from './subscription/pause-controller.js'

/** How a move between brokers takes part in one subscription on one broker. */
export interface MigrationHooks {
  /** Decides what becomes of a job whose key's turn has come. It acknowledges those for other groups. Never rejects. */
  admit(job: Job, inFlight: InFlightDeliveries): Awaitable<Disposition | 'run'>
  /** Closes the consumer, beside the user's own pauses. */
  readonly pauses?: PauseController
  /** `Intake.takesWaiting` for a consumer that is opened now. */
  takesWaiting?(): boolean
  /** Where a retry or delayed message is stored. `undefined`: nowhere, so it waits in the process. Default: on its broker. */
  retryTarget?(copy: Message): { readonly link: Link; readonly copy: Message } | undefined
}
