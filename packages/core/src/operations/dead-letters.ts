import { z } from 'zod'
import { subscriptionOf, titleOf, type Subscription } from '../contracts/channel.js'
import { checkWholeChannel } from '../contracts/check-kind.js'
import { contractSchema, type Contract } from '../contracts/contract.js'
import { contractOfMessage, isChannel, typeIn } from '../contracts/shared-channel.js'
import { withDefaults } from '../receiving/deliveries/foreign.js'
import { readBody } from '../receiving/execution/read-body.js'
import { withoutRetryMetadata } from '../receiving/failure/writer.js'
import type { Session } from '../routing/link.js'
import type { Runtime } from '../runtime/runtime.js'
import { allSettledOrThrow } from '../support/async.js'
import { hasCode, WaybillError, type ErrorCode } from '../support/errors.js'
import { label, parseOptions } from '../support/options.js'
import { messageOf } from '../support/text.js'
import type { DeadLetterQueue, StoredLetter } from '../transport/spi/dead-letters.js'
import { NEVER, type Message } from '../transport/spi/message.js'
import type { Transport } from '../transport/spi/transport.js'
import { toDeadLetter, type DeadLetter, type OpenLetter } from './dead-letter.js'
import { Listing, MAX_READ_AHEAD_BYTES } from './listing.js'
import { repaired } from './repair.js'
import { matcher, parseSelection, type DeadLetterSelection, type RedriveOptions } from './selection.js'

/** One subscription's dead letters. Each call works on the letters that are there when it begins. */
export interface DeadLetters {
  /** Reads the letters and leaves them in place. */
  list(): AsyncIterable<DeadLetter>
  /** A letter's body as the schema would get it: decompressed, and through the codec. Rejects if it is malformed. */
  decode(letter: DeadLetter): Promise<unknown>
  /** Sends letters back to this subscription alone, with fresh attempts. Default: all. Returns how many. */
  redrive(options?: RedriveOptions): Promise<number>
  /** Deletes letters for good. Default: all. Returns how many. */
  purge(selection?: DeadLetterSelection): Promise<number>
}

/** A bus's listings that are under way, each with the name of its subscription. */
export type OpenListings = Map<Listing<OpenLetter>, string>

/** Whose dead letters they are, and how to read them. */
export interface LetterSource {
  readonly contract: Contract
  readonly subscription: Subscription
  /** Its limits apply to a corrected payload. */
  readonly transport: Transport
  /** Resolves when the letters can be reached. The scan begins at its first page. */
  readonly open: () => Promise<AsyncIterable<readonly OpenLetter[]>>
}

/** A rough allowance for a letter's metadata. */
const LETTER_OVERHEAD_BYTES = 2048

const groupOptions = z.strictObject({ group: label.optional() }).prefault({})

/** The subscription that the arguments of `deadLetters()` name. */
export function deadLetterSubscription(contract: Contract, options: unknown, runtime: Runtime): Subscription {
  parseOptions(contractSchema, contract, 'argument for deadLetters()')
  checkWholeChannel(contract, 'deadLetters')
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
  { contract, subscription, transport, open }: LetterSource,
  listings: OpenListings,
): DeadLetters {
  const title = titleOf(subscription)
  const show = (letter: OpenLetter): DeadLetter =>
    isChannel(contract) ? { ...toDeadLetter(letter), type: typeIn(contract, letter.message) } : toDeadLetter(letter)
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
    const pages = (await open())[Symbol.asyncIterator]()
    const listing = new Listing<OpenLetter>(pages, ({ message }) => message.body.length + LETTER_OVERHEAD_BYTES)
    listings.set(listing, subscription.name)
    try {
      for (let page = await listing.nextPage(); page; page = await listing.nextPage()) yield* page.map(show)
    } finally {
      listings.delete(listing)
      await listing.close()
    }
  }

  /** Calls `act` on each selected dead letter. `act` answers whether it has removed that dead letter. */
  async function forEach(
    selection: DeadLetterSelection,
    act: (letter: OpenLetter) => Promise<boolean>,
  ): Promise<{ selected: number; done: number }> {
    const { signal, onProgress } = selection
    const matches = matcher(selection)
    const isActive = (): boolean => signal?.aborted !== true
    const count = { scanned: 0, selected: 0, done: 0 }
    try {
      const pages = await open()
      await finishListings()
      for await (const page of pages) {
        if (!isActive()) break
        const letters = page.filter((letter) => matches(show(letter)))
        count.scanned += page.length
        count.selected += letters.length
        await inKeyOrder(letters, async (letter) => {
          if (await act(letter)) count.done++
        }).finally(() => onProgress?.({ scanned: count.scanned, done: count.done }))
        if (!isActive()) break
      }
    } catch (cause) {
      throw explain(cause)
    }
    return count
  }

  /**
   * A dead letter that the broker refuses, or whose repair fails, holds back only its own key. Otherwise it would stop
   * every later redrive too.
   */
  async function redrive(given: unknown): Promise<number> {
    const options = parseSelection('redrive', given)
    const { repair, ignoreExpiry = false } = options
    const stuckKeys = new Set<string>()
    let refusal: { code: ErrorCode; problem: string; cause: unknown } | undefined
    const { selected, done } = await forEach(options, async (letter) => {
      const { key, failure, redrives = 0 } = letter.message
      const { ref, failedAt } = failure
      const refuse = (code: ErrorCode, problem: string, cause: unknown): false => {
        refusal ??= { code, problem: `${problem} the letter with the ref ${ref}`, cause }
        if (key !== undefined) stuckKeys.add(key)
        return false
      }
      if (key !== undefined && stuckKeys.has(key)) return false
      const complete = withDefaults(letter.message, ref, subscription.channel.contract, { now: () => failedAt })
      let message: Message = { ...withoutRetryMetadata(complete), redrives: redrives + 1 }
      try {
        if (repair !== undefined) message = await repaired(contract, message, await repair(show(letter)), transport)
      } catch (cause) {
        return refuse(cause instanceof WaybillError ? cause.code : 'INVALID_PAYLOAD', 'Cannot repair', cause)
      }
      try {
        return await letter.redrive(ignoreExpiry ? { ...message, expiresAt: NEVER } : message, ignoreExpiry)
      } catch (cause) {
        if (!hasCode(cause, 'SEND_REFUSED')) throw cause
        return refuse('BROKER_ERROR', 'The broker refused', cause)
      }
    })
    if (refusal === undefined) return done
    const { code, problem, cause } = refusal
    throw new WaybillError(
      code,
      `Redrove ${done} and left ${selected - done} of the dead letters of ${title}. ${problem}: ` +
        `${messageOf(cause).replace(/\.$/, '')}. Later letters of a refused letter's key stay with it.`,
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
    async decode(letter) {
      try {
        const maxBytes = transport.capabilities.maxBodyBytes[contract.kind]
        return (await readBody(contractOfMessage(contract, letter), letter, maxBytes)).json
      } catch (cause) {
        if (hasCode(cause, 'CODEC_UNAVAILABLE')) throw cause
        throw new WaybillError(
          'INVALID_PAYLOAD',
          `Cannot decode the letter with the ref ${letter.ref}: ${messageOf(cause)}`,
          { cause },
        )
      }
    },
    redrive,
    async purge(given) {
      const { done } = await forEach(parseSelection('purge', given), (letter) => letter.remove())
      return done
    },
  }
}

/** Acts on all dead letters at once, but on those of one key in order. Rejects only when all have settled. */
export async function inKeyOrder<Letter extends Pick<StoredLetter, 'message'>>(
  letters: Letter[],
  act: (letter: Letter) => Promise<void>,
): Promise<void> {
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
