import type { Contract, DeadLetter } from '@waybill/core'
import { brokersOf, type HandlerInfo } from '@waybill/core/operating'
import { allBrokers, counted, figure, nameOf, type App, type BrokerName, type LetterQueue } from '@waybill/operator'
import { loadApp, withOperator } from '../app.js'
import type { Cli } from '../cli.js'
import { isSameChannel, wholeNamed } from '../contracts.js'
import { CliError } from '../errors.js'
import { EXIT } from '../exit.js'
import { progressOn } from '../progress.js'
import { warn } from '../warning.js'
import { Filter, type FilterOptions } from './filter.js'

/** What the first Ctrl-C prints during work on dead letters. */
export const STOPPING_NOTICE = 'Stopping after the letters in hand. Another Ctrl-C quits, and loses none.'

export interface QueueOptions extends FilterOptions {
  readonly app: string
  readonly group?: string
  readonly json?: boolean
}

/** The dead letters that one run works on. */
export interface OpenDeadLetters extends LetterQueue {
  readonly group: string | undefined
  /** For people, with the broker's address. */
  readonly title: string
  /** Where they are. Absent if the application has one broker. */
  readonly brokers: readonly BrokerName[] | undefined
  /** Whether a letter may park its key, as far as the application tells. */
  readonly mayPark: boolean
  readonly filter: Filter
  /** Aborts at Ctrl-C. The scan must then end properly, or some brokers keep its dead letters hidden for a while. */
  readonly signal: AbortSignal
}

export async function withDeadLetters(
  cli: Cli,
  name: string,
  options: QueueOptions,
  work: (queue: OpenDeadLetters) => Promise<void>,
): Promise<void> {
  const filter = new Filter(options)
  const app = await loadApp(cli, options.app)
  const contract = wholeNamed(app, name)
  const group = options.group ?? onlyGroup(app, contract)
  const { namespace, hasStore } = app.application
  const transport = app.application.transportOf(contract)
  const brokers = brokersOf(transport)
  const handler = handlersOf(app, contract).find(({ subscription }) => subscription.group === group)
  // Only the service that handles a subscription knows whether it parks keys, and in which database.
  const mayParkElsewhere = contract.orderBy !== undefined && handler === undefined
  const several = allBrokers(app.application).length > 1
  const scope = [group && `group "${group}"`, namespace && `namespace "${namespace}"`].filter(Boolean).join(', ')
  const title = `"${name}"${scope && ` (${scope})`} on ${brokers.map(({ address }) => address).join(' and ')}`
  await withOperator(
    cli,
    app,
    async (operator) => {
      for (const broker of brokers) operator.checkReachable(broker)
      const letters = operator.deadLetters(contract, { group })
      if (mayParkElsewhere) await warn(cli, { contract: name, message: unseenLetters(hasStore) }, options.json)
      const signal = cli.host.interruption(STOPPING_NOTICE)
      await work({
        contract,
        transport,
        group,
        title,
        brokers: several ? brokers.map(nameOf) : undefined,
        mayPark: handler?.onDeadLetter === 'park-key' || (mayParkElsewhere && hasStore),
        letters,
        filter,
        signal,
      })
      if (signal.aborted) cli.exitCode = EXIT.interrupted
    },
    { only: brokers },
  )
}

function unseenLetters(hasStore: boolean): string {
  const read = hasStore ? "Only this application's store is read" : 'This application has no store to read'
  return (
    'Dead letters may be missing. A service that handles this with park-key keeps them in its store, and not on the ' +
    `broker. ${read}, so give --app the file of that service.`
  )
}

/** A broadcast has no dead letters. */
function handlersOf({ application }: App, contract: Contract): HandlerInfo[] {
  return application.handlers.filter((each) => isSameChannel(each.contract, contract) && !each.subscription.broadcast)
}

function onlyGroup(app: App, contract: Contract): string | undefined {
  const { kind, name, durability } = contract
  if (kind === 'command' || durability === 'transient') return undefined
  const groups = handlersOf(app, contract).flatMap(({ subscription }) => subscription.group ?? [])
  if (groups.length === 1) return groups[0]
  const found = groups.length === 0 ? 'no group' : `the groups ${groups.join(', ')}`
  throw new CliError('USAGE', `The application has ${found} for "${name}". Name one with --group.`)
}

/** Reads the letters that match, and leaves them in place. With `quiet` it prints no progress. */
export async function* matching(
  cli: Cli,
  { letters, filter, signal }: OpenDeadLetters,
  quiet = false,
): AsyncGenerator<DeadLetter> {
  const progress = progressOn(cli)
  let scanned = 0
  let matched = 0
  for await (const letter of letters.list()) {
    if (signal.aborted) return
    scanned++
    if (filter.matches(letter)) {
      matched++
      yield letter
    }
    if (filter.exhausted) return
    if (!quiet || matched === 0)
      progress(() => `Read ${counted(scanned, 'dead letter')}, of which ${figure(matched)} match.`)
  }
}

/** Reports the ids, refs and keys that the user named and that matched no dead letter. */
export async function reportUnmatched(cli: Cli, { filter, signal }: OpenDeadLetters): Promise<void> {
  if (signal.aborted || filter.unmatched.length === 0) return
  await cli.err.line(`No dead letter matches ${filter.unmatched.join(', ')}.`)
  cli.exitCode = EXIT.failed
}

export function sayNone({ err }: Cli, { title }: OpenDeadLetters): Promise<void> {
  return err.line(`No dead letter of ${title} matches.`)
}
