import type { Contract } from '@waybill/core'
import { channelOf, isChannel, isMessageType, isQuery, wholeOf } from '@waybill/core/internal'
import { typesOf, type App } from '@waybill/operator'
import { CliError } from './errors.js'

/** What `send` takes: a command, an event or one type of a channel. */
export function sendableNamed(app: App, name: string): Contract {
  const named = contractsNamed(app, name)
  const sendable = named.filter((each) => !isChannel(each) && !isQuery(each))
  const sent = app.application.sends.map(({ contract }) => contract)
  const contract = onlyOne(sendable, sent, 'List only one of them in "sends"')
  if (contract !== undefined) return contract
  const types = named.filter(isChannel).flatMap(typesOf)
  throw new CliError(
    'USAGE',
    types.length > 0
      ? `"${name}" is a channel. Name one of its types: ${namesOf(types)}.`
      : `"${name}" is a query, and this command waits for no reply. Ask it from code, with request().`,
  )
}

/** What has queues of its own: any contract but one type of a channel. */
export function wholeNamed(app: App, name: string): Contract {
  const named = contractsNamed(app, name)
  const handled = app.application.handlers.map(({ contract }) => contract)
  const wholes = named.filter((each) => !isMessageType(each))
  const contract = onlyOne(wholes, handled, 'Give --app a file that handles only one of them')
  if (contract !== undefined) return contract
  const fix = `Name the channel: ${namesOf(named.map(wholeOf))}.`
  throw new CliError('USAGE', `"${name}" is one type of a channel, whose types share their dead letters. ${fix}`)
}

/** Whether two contracts use the same resources. */
export function isSameChannel(a: Contract, b: Contract): boolean {
  return channelOf(a, undefined).name === channelOf(b, undefined).name
}

function contractsNamed({ known }: App, name: string): Contract[] {
  const named = known.filter((contract) => contract.name === name)
  if (named.length > 0) return named
  const all = namesOf(known) || 'none'
  throw new CliError(
    'UNKNOWN_CONTRACT',
    `The application has no contract "${name}". It has: ${all}. To add one, export it from the application's file.`,
  )
}

/**
 * While events become a channel, the old and the new contract can have one name and different resources. The one that
 * the application uses is then meant. Of commands and events alone that share a name, the last counts.
 */
function onlyOne(named: readonly Contract[], used: readonly Contract[], fix: string): Contract | undefined {
  if (named.every((each) => !isChannel(wholeOf(each)) && !isQuery(each))) return named.at(-1)
  const inUse = named.filter((each) => used.some((other) => isSameChannel(each, other)))
  const candidates = inUse.length > 0 ? inUse : named
  const last = candidates.at(-1) as Contract
  if (candidates.every((each) => isSameChannel(each, last))) return last
  throw new CliError('USAGE', `Two of the application's contracts are named "${last.name}". ${fix}.`)
}

function namesOf(contracts: readonly Contract[]): string {
  return [...new Set(contracts.map(({ name }) => name))].sort().join(', ')
}
