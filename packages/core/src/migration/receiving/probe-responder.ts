import type { Subscription } from '../../contracts/channel.js'
import type { InFlightDeliveries } from '../../receiving/deliveries/in-flight.js'
import type { Disposition, Job } from '../../receiving/deliveries/job.js'
import type { Link } from '../../routing/link.js'
import { ignore, unlessAborted } from '../../support/async.js'
import { sleep, type Clock } from '../../support/clock.js'
import { partitionFor } from '../../transport/kit/partition.js'
import type { Answers } from './answers.js'
import { isControlMessage, probeIn } from './control-messages.js'

/** A partition's probe waits no longer for the jobs ahead, since it takes a place in the prefetch window from other keys. */
const PARTITION_WAIT = { stepMs: 25, steps: 40 }

/** Answers the probes that one subscription gets from one broker. */
export class ProbeResponder {
  private cleared: { readonly partitions: number; readonly numbers: Set<number> } | undefined

  constructor(
    private readonly subscription: Subscription,
    private readonly link: Link,
    private readonly answers: Answers,
    private readonly clock: Clock,
  ) {}

  /** Whether this process has answered that all before a probe in the key's partition is acknowledged. */
  hasCleared(key: string): boolean {
    return this.cleared?.numbers.has(partitionFor(key, this.cleared.partitions)) === true
  }

  /**
   * Call when the earlier jobs of the job's key are settled. Until the broker confirms their acknowledgements they can
   * come again, and would then run behind the key's messages from the new broker.
   */
  async answer(job: Job, inFlight: InFlightDeliveries): Promise<Disposition> {
    const probe = probeIn(job.message, this.subscription)
    if (probe === undefined) return 'ack'
    const { partitions } = probe
    const settled = partitions === undefined || (await this.waitForPartition(job, partitions, inFlight))
    const confirmed = inFlight.acknowledgedSince(job.arrivedAt)
    const clear = settled && (await unlessAborted(confirmed, job.cancelSignal).catch(ignore)) === true
    const isActive = (): boolean => job.active
    if (!isActive()) return 'release'
    if (clear && partitions !== undefined) {
      if (this.cleared?.partitions !== partitions) this.cleared = { partitions, numbers: new Set() }
      this.cleared.numbers.add(partitionFor(job.message.key ?? '', partitions))
    }
    // The asker probes again if the answer is lost.
    await unlessAborted(this.answers.give(probe, clear, this.link), job.cancelSignal).catch(ignore)
    return isActive() ? 'ack' : 'release'
  }

  private async waitForPartition(probe: Job, partitions: number, inFlight: InFlightDeliveries): Promise<boolean> {
    const partitionOf = ({ message }: Job): number => partitionFor(message.key ?? '', partitions)
    const partition = partitionOf(probe)
    const held = inFlight.all()
    const ahead = held
      .slice(0, held.indexOf(probe))
      .filter((job) => !isControlMessage(job.message) && partitionOf(job) === partition)
    const isSettled = (): boolean => ahead.every(({ acknowledged }) => acknowledged)
    for (let step = 0; step < PARTITION_WAIT.steps && !isSettled() && probe.active; step++) {
      await sleep(this.clock, PARTITION_WAIT.stepMs, probe.cancelSignal)
    }
    return isSettled()
  }
}
