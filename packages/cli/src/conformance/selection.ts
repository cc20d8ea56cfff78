import { suite, type Case } from '@waybill/conformance'
import { COSTS, GUARANTEES, matches, QUICK, type Guarantee } from '@waybill/conformance/report'
import { InvalidArgumentError } from 'commander'
import { loadApp } from '../app.js'
import type { Cli } from '../cli.js'
import { CliError } from '../errors.js'
import { reliesOn } from '../reliance.js'

/** The options that choose cases. A case must fit all that are given. */
export interface Selection {
  readonly match?: string
  readonly guarantee?: readonly Guarantee[]
  readonly quick?: boolean
  readonly app?: string
}

export interface Chosen {
  readonly cases: ReadonlySet<Case>
  /** The guarantees that the application relies on. Empty without `--app`. */
  readonly reliedOn: readonly Guarantee[]
}

/** Parses the value of `--guarantee`. */
export function parseGuarantee(text: string): Guarantee {
  if (Object.hasOwn(GUARANTEES, text)) return text as Guarantee
  throw new InvalidArgumentError(`Expected one of ${Object.keys(GUARANTEES).join(', ')}.`)
}

/** Rejects if no case is left, so that a CI job cannot pass by running nothing. */
export async function chooseCases(cli: Cli, { match, guarantee, quick, app }: Selection): Promise<Chosen> {
  let chosen = suite.filter((each) => matches(each, match ?? ''))
  if (chosen.length === 0) throw new CliError('USAGE', `No case matches "${match ?? ''}".`)
  if (guarantee) chosen = chosen.filter((each) => guarantee.includes(each.guarantee))
  if (quick) chosen = chosen.filter(({ id }) => QUICK.includes(id))
  let reliedOn: Guarantee[] = []
  if (app !== undefined) {
    const { application } = await loadApp(cli, app)
    reliedOn = (Object.keys(GUARANTEES) as Guarantee[]).filter((row) => !(row in COSTS) && reliesOn(application, row))
    if (reliedOn.length === 0)
      throw new CliError('APP_INVALID', `${app} has no handlers and no sends, so it relies on no guarantee.`)
    await cli.err.line(`${app} relies on: ${reliedOn.join(', ')}`)
    chosen = chosen.filter((each) => reliedOn.includes(each.guarantee))
  }
  if (chosen.length > 0) return { cases: new Set(chosen), reliedOn }
  const given = Object.entries({ match, guarantee, quick, app }).flatMap(([name, value]) => (value ? `--${name}` : []))
  throw new CliError('USAGE', `No case fits ${given.join(' together with ')}.`)
}
