import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { migrationRecordsOf, type Subscription } from '../../contracts/channel.js'
import type { Link } from '../../routing/link.js'
import { Batcher } from '../../support/batcher.js'
import { sleep } from '../../support/clock.js'
import type { MigrationContext } from '../context.js'
import { scanRecords, writeRecord } from '../records.js'
import type { Probe } from './control-messages.js'

const POLL_MS = { least: 50, most: 1000 }

/** An answer this old is for a process that has gone. */
const KEEP_MS = 600_000

const SCAN_RANK = { concurrent: 0, serial: 1, slow: 2 }

const answerList = z.array(z.tuple([z.string(), z.int(), z.boolean()]))

/** The asker, its question, and whether all that is ahead of the probe is acknowledged. */
type Answer = z.infer<typeof answerList>[number]

/**
 * Carries the answers to probes from the worker that reached a probe to the one that sent it. No broker can address one
 * process without a resource of its own, which `provision: false` forbids. So answers are records in a queue that
 * each process scans while it has open questions.
 */
export class Answers {
  private readonly asker = randomUUID()
  private readonly storage: Subscription
  private readonly link: Link
  private readonly listeners = new Map<number, (clear: boolean) => void>()
  private readonly writers = new Map<Link, Batcher<Answer>>()
  private questions = 0
  private polling = false

  constructor(private readonly context: MigrationContext) {
    const { from, to, runtime } = context
    const rank = ({ transport }: Link): number => SCAN_RANK[transport.capabilities.deadLetterScans ?? 'serial']
    this.storage = migrationRecordsOf(runtime.namespace).answers
    this.link = rank(from.link) < rank(to.link) ? from.link : to.link
  }

  /** Opens a question. `listener` gets each answer to it, until `close`. */
  open(listener: (clear: boolean) => void): Probe {
    const question = ++this.questions
    this.listeners.set(question, listener)
    if (!this.polling) void this.poll()
    return { asker: this.asker, question, answerHere: this.link === this.context.from.link }
  }

  close({ question }: Probe): void {
    this.listeners.delete(question)
  }

  /** Resolves when the answer is stored. `carrier` brought the probe. */
  async give({ asker, question, answerHere }: Probe, clear: boolean, carrier: Link): Promise<void> {
    const { from, to } = this.context
    const other = carrier === from.link ? to.link : from.link
    if (asker === this.asker) this.listeners.get(question)?.(clear)
    else await this.writerOn(answerHere ? carrier : other).add([asker, question, clear])
  }

  private writerOn(link: Link): Batcher<Answer> {
    const { clock } = this.context.runtime
    // Each asker deletes the records that it has read, so a record holds the answers for one asker.
    const write = async (answers: Answer[]): Promise<void> => {
      const askers = [...new Set(answers.map(([asker]) => asker))]
      const lists = askers.map((asker) => answers.filter(([each]) => each === asker))
      await Promise.all(lists.map((list) => writeRecord(link.current(), this.storage, list, clock.now())))
    }
    const writer =
      this.writers.get(link) ?? new Batcher(write, { messages: 1000, inFlight: 1, linger: { clock, ms: 10 } })
    this.writers.set(link, writer)
    return writer
  }

  /** Scans less often while no answer comes, as behind a deep backlog. */
  private async poll(): Promise<void> {
    const { runtime, signal } = this.context
    const report = (error: unknown): void =>
      runtime.health.report(this.link.component('Reading answers to probes'), error)
    const isWanted = (): boolean => this.listeners.size > 0 && !signal.aborted
    this.polling = true
    for (let waitMs = POLL_MS.least; isWanted();) {
      await sleep(runtime.clock, waitMs, signal)
      waitMs = Math.min(POLL_MS.most, 1.5 * waitMs)
      if (!isWanted()) break
      await this.scan(() => (waitMs = POLL_MS.least)).then(() => report(undefined), report)
    }
    this.polling = false
    report(undefined)
  }

  private async scan(onAnswer: () => void): Promise<void> {
    const { clock } = this.context.runtime
    await scanRecords(this.link.current(), this.storage, answerList, (answers, { failure }) => {
      if (answers[0]?.[0] !== this.asker) return clock.now() - failure.failedAt > KEEP_MS ? 'remove' : 'keep'
      for (const [, question, clear] of answers) this.listeners.get(question)?.(clear)
      onAnswer()
      return 'remove'
    })
  }
}
