import type { DeadLetter } from '@waybill/core'
import { DEAD_LETTER_REASONS as REASONS } from '@waybill/core/operating'
import { InvalidArgumentError, type Command } from 'commander'
import { parseDuration, parseText, repeated } from '../arguments.js'
import { CliError } from '../errors.js'

export interface FilterOptions {
  readonly id?: readonly string[]
  readonly ref?: readonly string[]
  readonly key?: readonly string[]
  readonly reason?: readonly string[]
  readonly olderThan?: number
  readonly newerThan?: number
}

export function addFilters(command: Command): Command {
  return command
    .option('--id <id>', 'only letters of this message; may be repeated', repeated(parseText))
    .option('--ref <ref>', 'only this letter; may be repeated', repeated(parseText))
    .option(
      '--key <key>',
      "only letters of this key, from the contract's orderBy; may be repeated",
      repeated(parseText),
    )
    .option('--reason <reason>', `only ${REASONS.join(', ')}; may be repeated`, repeated(parseReason))
    .option('--older-than <duration>', 'only letters that failed longer ago, such as 7d', parseDuration)
    .option('--newer-than <duration>', 'only letters that failed since, such as 30m', parseDuration)
}

function parseReason(text: string): string {
  if (!REASONS.includes(text)) throw new InvalidArgumentError(`Expected one of ${REASONS.join(', ')}.`)
  return text
}

/** The letters that the options select. Ages count from the filter's creation, so the selection is stable in a long run. */
export class Filter {
  private readonly now = Date.now()
  private readonly unmetIds: Set<string>
  private readonly unmetRefs: Set<string>
  private readonly unmetKeys: Set<string>

  constructor(private readonly options: FilterOptions) {
    const { id, ref, key, olderThan = -Infinity, newerThan = Infinity } = options
    if (olderThan >= newerThan) throw new CliError('USAGE', '--older-than must be less than --newer-than.')
    this.unmetIds = new Set(id)
    this.unmetRefs = new Set(ref)
    this.unmetKeys = new Set(key)
  }

  matches(letter: DeadLetter): boolean {
    const { id, ref, key, reason } = letter
    const { options } = this
    const named =
      among(id, options.id) && among(ref, options.ref) && among(key, options.key) && among(reason, options.reason)
    if (!named || !this.isOfAge(letter)) return false
    this.unmetIds.delete(id)
    this.unmetRefs.delete(ref)
    if (key !== undefined) this.unmetKeys.delete(key)
    return true
  }

  /** A ref names one letter, so once each is met no other can match. */
  get exhausted(): boolean {
    return this.options.ref !== undefined && this.unmetRefs.size === 0
  }

  /** The ids, refs and keys that were asked for, and that no matching letter has had. */
  get unmatched(): string[] {
    return [...this.unmetIds, ...this.unmetRefs, ...this.unmetKeys]
  }

  /** A letter must not be purged as old on a time that is unknown (0 or invalid), or that may be the time of its send. */
  private isOfAge({ reason, failedAt }: DeadLetter): boolean {
    const { olderThan, newerThan = Infinity } = this.options
    const time = failedAt.getTime() || 0
    const ageMs = this.now - time
    const doubtful = time === 0 || (reason === 'moved-by-broker' && this.options.reason === undefined)
    return ageMs < newerThan && (olderThan === undefined || (ageMs >= olderThan && !doubtful))
  }
}

function among(value: string | undefined, wanted: readonly string[] | undefined): boolean {
  return wanted === undefined || (value !== undefined && wanted.includes(value))
}
