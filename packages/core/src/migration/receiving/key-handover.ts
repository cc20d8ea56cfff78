import { titleOf, type Subscription } from '../../contracts/channel.js'
import type { Job } from '../../receiving/deliveries/job.js'
import { lifetime, onAbort } from '../../support/async.js'
import type { Awaitable } from '../../support/sequencer.js'
import { sleep } from '../../support/clock.js'
import type { MigrationContext } from '../context.js'
import type { RiskReporter } from '../risks.js'
import type { Answers } from './answers.js'
import { DrainDetector } from './drain-detector.js'
import { ENDED, Prober } from './prober.js'

/** Beyond this many, all clear keys are forgotten, which costs each another probe. */
const MAX_CLEAR_KEYS = 50_000

const WARN_EVERY_MS = 60_000

/** What one process has learned about the old broker since a cut. */
interface Knowledge {
  /** Aborts when the old broker is known to be empty, or when this knowledge is dropped. */
  readonly probing: AbortController
  readonly clearKeys: Set<string>
  empty: boolean
}

/** Holds an ordered subscription's messages from the new broker until the old one has no earlier message of their key. */
export class KeyHandover {
  /** The latest cut that this process or a sender has. */
  cutAt: number | undefined
  private readonly prober: Prober
  private readonly detector: DrainDetector
  private knowledge: Knowledge | undefined
  private waiting = 0
  private warnedAt = -Infinity

  /** `onProbe` is called before probes are sent, since they need a consumer on the old broker. */
  constructor(
    private readonly subscription: Subscription,
    answers: Answers,
    private readonly risks: RiskReporter,
    private readonly context: MigrationContext,
    private readonly onProbe: () => void,
  ) {
    this.prober = new Prober(subscription, answers, context)
    this.detector = new DrainDetector(subscription, this.prober, context)
    if (context.cut.scheduled) this.cutAt = context.cut.at
  }

  get isProbing(): boolean {
    return this.waiting > 0 || this.knowledge?.empty === false
  }

  /** Resolves when the job may run, or has become inactive. One job of a key is here at a time. */
  admit(job: Job): Awaitable<void> {
    const { key, cutAt } = job.message
    if (cutAt !== undefined && cutAt > (this.cutAt ?? -Infinity)) {
      this.cutAt = cutAt
      this.forget()
    }
    if (key === undefined || this.knowledge?.empty === true || this.knowledge?.clearKeys.has(key)) return undefined
    return this.wait(job, key)
  }

  /** Call when the old broker has delivered a message that was sent after the cut. */
  forget(): void {
    this.knowledge?.probing.abort()
    this.knowledge = undefined
  }

  private async wait(job: Job, key: string): Promise<void> {
    const { clock } = this.context.runtime
    this.reportIfEarly(job)
    this.waiting++
    const cancelWarning = clock.after(WARN_EVERY_MS, () => this.warn(), 'routine')
    for (let clear = false; !clear && job.active;) {
      const knowledge = this.current()
      const wanted = lifetime(knowledge?.probing.signal ?? this.context.signal)
      const unlisten = onAbort(job.cancelSignal, () => wanted.abort(ENDED))
      this.onProbe()
      const { quietForMs } = this.detector
      if (quietForMs > 0) await sleep(clock, quietForMs, wanted.signal)
      clear = (await this.prober.untilClear(key, wanted.signal)) || knowledge?.empty === true
      unlisten()
      wanted.abort(ENDED)
      if (clear && knowledge?.empty === false) remember(knowledge.clearKeys, key)
      if (this.context.signal.aborted) job.recall()
    }
    cancelWarning()
    this.waiting--
  }

  /**
   * `undefined` while senders may still be using the old broker, so that an answer holds for one message only. A message
   * from the new broker shows that the cut has come, unless this process's clock says that its sender is early.
   */
  private current(): Knowledge | undefined {
    const { cut, signal } = this.context
    if (this.knowledge !== undefined || cut.now() < (this.cutAt ?? Infinity) + cut.errorMs) return this.knowledge
    const knowledge: Knowledge = { probing: lifetime(signal), clearKeys: new Set(), empty: false }
    void this.detector.untilEmpty(knowledge.probing.signal).then((empty) => {
      if (!empty) return
      knowledge.empty = true
      knowledge.clearKeys.clear()
      knowledge.probing.abort()
      const { channel, group } = this.subscription
      this.context.runtime.logger.info(
        { contract: channel.contract, group },
        'Every key is handed over to the new broker',
      )
    })
    return (this.knowledge = knowledge)
  }

  private reportIfEarly({ message: { source } }: Job): void {
    const { cut } = this.context
    if (cut.now() >= (this.cutAt ?? Infinity) - cut.errorMs) return
    const { channel, group } = this.subscription
    const detail = `the new broker has a message of "${source}" before the cut. Check its cutAt, and both processes' clocks`
    this.risks.report({ channel, group, cause: 'early-sender', detail })
  }

  private warn(): void {
    const { from, runtime } = this.context
    if (runtime.clock.monotonic() - this.warnedAt < WARN_EVERY_MS) return
    this.warnedAt = runtime.clock.monotonic()
    const causes = 'It has a deep backlog, a stuck key or a worker without migrating(), or it is down'
    const text = `Keys of ${titleOf(this.subscription)} have waited a minute for ${from.link.title}. ${causes}`
    runtime.logger.warn({ keys: this.waiting }, text)
  }
}

function remember(keys: Set<string>, key: string): void {
  if (keys.size === MAX_CLEAR_KEYS) keys.clear()
  keys.add(key)
}
