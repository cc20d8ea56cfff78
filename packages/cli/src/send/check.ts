import type { Contract, SendOptions } from '@waybill/core'
import type { Application } from '@waybill/core/operating'
import { counted, fromJson, parsePayload } from '@waybill/operator'
import type { Cli } from '../cli.js'
import { CliError, problemOf } from '../errors.js'
import { progressOn } from '../progress.js'
import type { NumberedLine } from './lines.js'
import type { CheckedMessage } from './spool.js'

const MAX_FAULTS = 10

/** Checks messages as a send would, with no connection. */
export class Checker {
  /** How many messages have passed. */
  count = 0

  constructor(
    private readonly cli: Cli,
    private readonly application: Application,
    private readonly contract: Contract,
    private readonly options: SendOptions,
  ) {}

  argument(text: string): Promise<CheckedMessage> {
    return this.check({ line: 1, text }).catch((error: unknown) => {
      throw new CliError('INVALID_INPUT', `Nothing was sent: ${this.explain(error)}`)
    })
  }

  /** Yields the good lines, and throws at the end if there was a bad one. */
  async *file(lines: AsyncIterable<NumberedLine>): AsyncGenerator<CheckedMessage> {
    const progress = progressOn(this.cli)
    const faults = new Map<number, string>()
    for await (const each of lines) {
      // A broker or an inbox would keep the first, and drop the others as its duplicates.
      if (this.count > 0 && this.options.id !== undefined) {
        throw new CliError('USAGE', '--id names one message, and the file has more.')
      }
      const entry = await this.check(each).catch((error: unknown) => void faults.set(each.line, this.explain(error)))
      if (entry !== undefined) yield entry
      if (faults.size === MAX_FAULTS) break
      progress(() => `Checked ${counted(this.count, 'message')}.`)
    }
    if (faults.size > 0) throw new CliError('INVALID_INPUT', describe(faults), [...faults.keys()])
    if (this.count === 0) throw new CliError('INVALID_INPUT', 'Nothing was sent. The file holds no message.')
  }

  private async check({ line, text }: NumberedLine): Promise<CheckedMessage> {
    const { key } = await this.application.prepare(
      this.contract,
      fromJson(this.contract, parsePayload(text)),
      this.options,
    )
    this.count++
    return { line, key, text }
  }

  private explain(error: unknown): string {
    return problemOf(error, this.cli.host.env).message.replace(`Cannot send "${this.contract.name}": `, '')
  }
}

function describe(faults: ReadonlyMap<number, string>): string {
  const lines = [...faults].map(([line, problem]) => `  line ${line}: ${problem.replaceAll('\n', ' ')}`)
  const notes = [
    ...(faults.size === MAX_FAULTS ? ['Later lines were not checked.'] : []),
    ...(lines.some((line) => line.includes('not JSON'))
      ? ['The file must be JSON Lines: each line one whole message, with no array around them.']
      : []),
  ]
  return ['Nothing was sent.', ...lines, ...notes].join('\n')
}
