import { ignore, keepsDeadLetters, messageOf } from '@waybill/core/internal'
import type { Application, HandlerInfo, Operator } from '@waybill/core/operating'
import { counted } from '@waybill/operator'
import type { ChangeRequest, LettersState, ReadRequest, Search, TaskView } from '../../protocol.js'
import { HttpError } from '../http.js'
import type { Redact } from '../redaction.js'
import { applyChange, selectionOf, type ChangeLog, type ChangeRecord } from './change.js'
import { complaintsAbout } from './correction.js'
import { Listing, MAX_MATCHES } from './listing.js'
import { readInto } from './read.js'
import { Task } from './task.js'

/** With the limits of a listing, these two bound the server's memory. */
const MAX_LISTINGS = 6
const MAX_ACTIVE_TASKS = 3

/** Runs the work on dead letters, one task at a time for each subscription, and keeps the latest listings. */
export class LetterTasks {
  /** The latest of each subscription. */
  private readonly tasks = new Map<string, Task>()
  private readonly running = new Set<Promise<void>>()
  /** The newest first. */
  private listings: Listing[] = []
  private stopped = false

  constructor(
    private readonly application: Application,
    private readonly operator: Operator,
    private readonly log: ChangeLog,
    private readonly redact: Redact,
  ) {}

  /** Asks no broker. */
  stateOf(subscription: string, search: Search): LettersState {
    const listing = this.listings.find(({ request }) => isSameRead(request, { subscription, search }))
    return { task: this.tasks.get(subscription)?.view(), listing: listing?.id }
  }

  listing(id: string): Listing {
    const listing = this.listings.find((each) => each.id === id)
    if (listing === undefined) throw new HttpError(410, 'These dead letters have changed since. Read them again.')
    return listing
  }

  read(request: ReadRequest): TaskView {
    const { contract, subscription, route } = this.handlerOf(request.subscription)
    const letters = this.operator.deadLetters(contract, { group: subscription.group })
    const listing = new Listing({ contract, transport: route.transport, letters }, request)
    const task = new Task('read')
    return this.start(request.subscription, task, async () => {
      await readInto(listing, task, this.redact)
      this.keep(listing)
      return listing.ending === 'cancelled'
    })
  }

  async change(request: ChangeRequest, client: string | undefined): Promise<TaskView> {
    await this.checkCorrection(request)
    const listing = this.listing(request.listing)
    const { subscription } = listing.request
    const selected = listing.select(request)
    const count = selected.entries.length
    if (count !== request.count || count === 0) {
      throw new HttpError(409, `The selection has ${counted(count, 'dead letter')}. Nothing was changed.`)
    }
    const task = new Task(request.action, count)
    const record = {
      change: task.id,
      action: request.action,
      contract: listing.queue.contract.name,
      group: this.handlerOf(subscription).subscription.group,
      client,
      selection: selectionOf(listing, request),
      corrected: request.payload !== undefined,
      ignoreExpiry: request.ignoreExpiry ?? false,
      confirmed: count,
    }
    const log = (outcome: Pick<ChangeRecord, 'state' | 'count' | 'error'>): Promise<void> =>
      this.log({ time: new Date().toISOString(), ...record, ...outcome })
    const work = async (): Promise<boolean> => {
      await log({ state: 'started' })
      try {
        await applyChange(listing, selected, request, task)
      } finally {
        // A listing stays true only if it is known which letters are gone.
        const isExact = task.count === count
        if (isExact) listing.remove(selected)
        this.listings = this.listings.filter(
          (each) => each.request.subscription !== subscription || (isExact && each === listing),
        )
      }
      return task.signal.aborted && task.count < count
    }
    return this.start(subscription, task, work, (state) => log({ state, count: task.count, error: task.error }))
  }

  cancel(subscription: string, id: string): void {
    const task = this.tasks.get(subscription)
    if (task?.id === id) task.cancel()
  }

  /** Cancels every task, and waits for their ends. */
  async stop(): Promise<void> {
    this.stopped = true
    for (const task of this.tasks.values()) task.cancel()
    await Promise.all(this.running)
  }

  /** `work` answers whether it was cut short. */
  private start(
    subscription: string,
    task: Task,
    work: () => Promise<boolean>,
    logEnd?: (state: ChangeRecord['state']) => Promise<void>,
  ): TaskView {
    if (this.stopped) throw new HttpError(503, 'The dashboard is stopping.')
    if (this.tasks.get(subscription)?.isActive) {
      throw new HttpError(409, 'Other work on these dead letters is under way. Wait for it, or cancel it.')
    }
    if (this.running.size >= MAX_ACTIVE_TASKS) {
      throw new HttpError(429, `Work on ${MAX_ACTIVE_TASKS} other subscriptions is under way. Wait for one to end.`)
    }
    const run = async (): Promise<void> => {
      const state = await work().then(
        (cutShort) => (cutShort ? 'cancelled' : 'done') satisfies TaskView['state'],
        (error: unknown) => {
          task.error = this.redact(messageOf(error))
          return 'failed' as const
        },
      )
      await logEnd?.(state).catch(ignore)
      task.state = state
    }
    const running: Promise<void> = run().finally(() => this.running.delete(running))
    this.running.add(running)
    this.tasks.set(subscription, task)
    return task.view()
  }

  private keep(listing: Listing): void {
    const others = this.listings.filter((each) => !isSameRead(each.request, listing.request))
    let letters = listing.size
    this.listings = [
      listing,
      ...others.slice(0, MAX_LISTINGS - 1).filter(({ size }) => (letters += size) <= MAX_MATCHES),
    ]
  }

  private async checkCorrection({ action, listing, ref, payload, count }: ChangeRequest): Promise<void> {
    if (payload === undefined) return
    if (action !== 'redrive' || ref === undefined || count !== 1) {
      throw new HttpError(400, 'A corrected payload is for the redrive of one letter.')
    }
    const complaints = await complaintsAbout(this.listing(listing), ref, payload)
    if (complaints.length > 0) throw new HttpError(422, `Nothing was redriven: ${complaints.join('; ')}`)
  }

  private handlerOf(id: string): HandlerInfo {
    const handler = this.application.handlers.find(
      ({ subscription }) => subscription.name === id && keepsDeadLetters(subscription),
    )
    if (handler === undefined) throw new HttpError(404, 'The application has no such subscription with dead letters.')
    return handler
  }
}

function isSameRead(a: ReadRequest, { subscription, search }: ReadRequest): boolean {
  const { field, text } = a.search
  return a.subscription === subscription && text === search.text && (text === '' || field === search.field)
}
