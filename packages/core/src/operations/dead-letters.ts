import { z } from 'zod'
import { subscriptionOf, titleOf, type Subscription } from '../contracts/channel.js'
import { contractSchema, type Contract } from '../contracts/contract.js'
import { withDefaults } from '../receiving/deliveries/foreign.js'
import { withoutRetryMetadata } from '../receiving/failure/writer.js'
import type { Session } from '../routing/link.js'
import type { Runtime } from '../runtime/runtime.js'
import { allSettledOrThrow } from '../support/async.js'
import { hasCode, WaybillError } from '../support/errors.js'
import { label, parseOptions } from '../support/options.js'
import { messageOf } from '../support/text.js'
import type { DeadLetterQueue, StoredLetter } from '../transport/spi/dead-letters.js'
import { toDeadLetter, type DeadLetter } from './dead-letter.js'
import { Listing, MAX_READ_AHEAD_BYTES } from './listing.js'
import { matcher, parseSelection, type DeadLetterSelection, type RedriveOptions } from './selection.js'

/** One subscription's dead letters. Each call works on the letters that are there when it begins. */
export interface DeadLetters {
  /** Reads the letters and leaves them in place. */
  list(): AsyncIterable<DeadLetter>
  /** Sends letters back to this subscription alone, with fresh attempts. Default: all. Returns how many. */
  redrive(options?: RedriveOptions): Promise<number>
  /** Deletes letters for good. Default: all. Returns how many. */
  purge(selection?: DeadLetterSelection): Promise<number>
}

/** The expiry of a redrive with `ignoreExpiry`. Without any date, the contract's `expiresInMs` would apply again. */
const NEVER = Date.UTC(9999, 0)

/** A bus's listings that are under way, each with the name of its subscription. */
export type OpenListings = Map<Listing<StoredLetter>, string>

export type OpenQueue = Pick<DeadLetterQueue, 'scan' | 'requeue'>

/** A rough allowance for a letter's metadata. */
const LETTER_OVERHEAD_BYTES = 2048

const groupOptions = z.strictObject({ group: label.optional() }).prefault({})

/** The subscription that the arguments of `deadLetters()` name. */
export function deadLetterSubscription(contract: Contract, options: unknown, runtime: Runtime): Subscription {
  parseOptions(contractSchema, contract, 'argument for deadLetters()')
  const { group } = parseOptions(groupOptions, options, 'options for deadLetters()')
  if (group !== undefined && contract.kind === 'command') {
    throw new WaybillError('INVALID_OPTIONS', `"${contract.name}" is a command, and only events have groups.`)
  }
  if (contract.durability === 'transient') {
    throw new WaybillError('UNSUPPORTED', `"${contract.name}" is transient, so it keeps no dead letters.`)
  }
  return subscriptionOf(contract, runtime.namespace, group ?? runtime.service)
}

/** Throws `UNKNOWN_GROUP` if the broker has nothing of the group. */
export async function openDeadLetters(
  subscription: Subscription,
  { connection, provisioner }: Session,
): Promise<DeadLetterQueue> {
  if (subscription.group !== undefined) await provisioner.knownGroup(subscription)
  provisioner.forget(subscription.channel, subscription)
  await provisioner.subscription(subscription)
  return connection.deadLetters(subscription)
}

export function deadLettersOf(
  subscription: Subscription,
  listings: OpenListings,
  open: () => Promise<OpenQueue>,
): DeadLetters {
  const title = titleOf(subscription)
  const explain = (cause: unknown): WaybillError =>
    cause instanceof WaybillError
      ? cause
      : new WaybillError('BROKER_ERROR', `Cannot work on the dead letters of ${title}: ${messageOf(cause)}`, { cause })

  async function finishListings(): Promise<void> {
    for (const [listing, name] of listings) {
      if (name !== subscription.name || (await listing.bufferRest())) continue
      const problem = `A listing of the dead letters of ${title} has more than ${MAX_READ_AHEAD_BYTES} bytes to go.`
      throw new WaybillError('UNSUPPORTED', `${problem} Collect the refs, and act on them after the listing.`)
    }
  }

  async function* list(): AsyncGenerator<DeadLetter> {
    const pages = (await open()).scan()[Symbol.asyncIterator]()
    const listing = new Listing<StoredLetter>(pages, ({ message }) => message.body.length + LETTER_OVERHEAD_BYTES)
    listings.set(listing, subscription.name)
    try {
      for (let page = await listing.nextPage(); page; page = await listing.nextPage()) yield* page.map(toDeadLetter)
    } finally {
      listings.delete(listing)
      await listing.close()
    }
  }

  /** Calls `act` on each selected dead letter. `act` answers whether it has removed that dead letter. */
  async function forEach(
    selection: DeadLetterSelection,
    act: (letter: StoredLetter, queue: OpenQueue) => Promise<boolean>,
  ): Promise<{ selected: number; done: number }> {
    const { signal, onProgress } = selection
    const matches = matcher(selection)
    const isActive = (): boolean => signal?.aborted !== true
    const count = { scanned: 0, selected: 0, done: 0 }
    try {
      const queue = await open()
      await finishListings()
      for await (const page of queue.scan()) {
        if (!isActive()) break
        const letters = page.filter((letter) => matches(toDeadLetter(letter)))
        count.scanned += page.length
        count.selected += letters.length
        await inKeyOrder(letters, async (letter) => {
          if (await act(letter, queue)) count.done++
        }).finally(() => onProgress?.({ scanned: count.scanned, done: count.done }))
        if (!isActive()) break
      }
    } catch (cause) {
      throw explain(cause)
    }
    return count
  }

  /**
   * A dead letter that the broker refuses holds back only its own key. Otherwise it would stop every later redrive too.
   */
  async function redrive(given: unknown): Promise<number> {
    const options = parseSelection('redrive', given)
    const stuckKeys = new Set<string>()
    let refusal: { ref: string; cause: WaybillError } | undefined
    const { selected, done } = await forEach(options, async (letter, queue) => {
      const { key, failure } = letter.message
      const { ref, failedAt } = failure
      if (key !== undefined && stuckKeys.has(key)) return false
      const message = withoutRetryMetadata(
        withDefaults(letter.message, ref, subscription.channel.contract, { now: () => failedAt }),
      )
      try {
        await queue.requeue(options.ignoreExpiry ? { ...message, expiresAt: NEVER } : message)
      } catch (cause) {
        if (!hasCode(cause, 'SEND_REFUSED')) throw cause
        refusal ??= { ref, cause }
        if (key !== undefined) stuckKeys.add(key)
        return false
      }
      await letter.remove()
      return true
    })
    if (refusal === undefined) return done
    const { ref, cause } = refusal
    throw new WaybillError(
      'BROKER_ERROR',
      `Redrove ${done} and left ${selected - done} of the dead letters of ${title}. The broker refused ` +
        `the letter with the ref ${ref}: ${cause.message.replace(/\.$/, '')}. Later letters of a refused letter's key stay with it.`,
      { cause },
    )
  }

  return {
    async *list() {
      try {
        yield* list()
      } catch (cause) {
        throw explain(cause)
      }
    },
    redrive,
    async purge(given) {
      const { done } = await forEach(parseSelection('purge', given), (letter) => letter.remove().then(() => true))
      return done
    },
  }
}

/** Acts on all dead letters at once, but on those of one key in order. Rejects only when all have settled. */
export async function inKeyOrder(letters: StoredLetter[], act: (letter: StoredLetter) => Promise<void>): Promise<void> {
  const tails = new Map<unknown, Promise<void>>()
  for (const letter of letters) {
    const order = letter.message.key ?? letter
    const ahead = tails.get(order) ?? Promise.resolve()
    tails.set(
      order,
      ahead.then(() => act(letter)),
    )
  }
  await allSettledOrThrow([...tails.values()])
}
