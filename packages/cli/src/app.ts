import type { Logger } from '@waybill/core'
import { applicationOf, type Operator, type OperatorOptions } from '@waybill/core/operating'
import { ignore, messageOf } from '@waybill/core/internal'
import { appOf, type App } from '@waybill/operator'
import { Option } from 'commander'
import type { Cli } from './cli.js'
import { CliError, problemOf } from './errors.js'
import { isClass, type Exports } from './find-bus.js'

export function appOption(): Option {
  return new Option(
    '--app <file>',
    'JavaScript or TypeScript that exports the unstarted bus, a promise of it or a function that makes it',
  ).makeOptionMandatory()
}

export async function loadApp(cli: Cli, file: string): Promise<App> {
  const exports = await cli.host.importApp(file)
  const application = applicationOf(exports.default)
  if (application === undefined) throw new CliError('APP_INVALID', explain(file, exports))
  if (application.started) {
    throw new CliError(
      'APP_STARTED',
      `${file} calls start(). Export the unstarted bus from one file, and start it in another.`,
    )
  }
  return appOf(application, Object.values(exports))
}

/** Connects to the application's brokers, or to those of `options`, for as long as `work` takes. */
export async function withOperator<Result>(
  cli: Cli,
  { application }: Pick<App, 'application'>,
  work: (operator: Operator) => Promise<Result>,
  { onWarning, ...options }: Omit<OperatorOptions, 'logger'> & { onWarning?: (warning: string) => void } = {},
): Promise<Result> {
  const logger = loggerOf(cli, onWarning)
  const operator = await application.connect({ ...options, logger })
  try {
    return await work(operator)
  } finally {
    // A failure to disconnect is only logged, so that it does not hide the result or the error of `work`.
    await operator.close().catch((error: unknown) => logger.warn({}, `Cannot disconnect: ${messageOf(error)}`))
  }
}

/** The application's own logger may write to stdout, or to where nobody at this terminal looks. */
export function loggerOf({ err, host }: Cli, onWarning: (warning: string) => void = ignore): Logger {
  const warn = (fields: { err?: unknown }, message: string): void => {
    const cause = fields.err === undefined ? '' : ` (${problemOf(fields.err, host.env).message})`
    err.line({ text: 'warning: ', style: 'yellow' }, message, cause).catch(ignore)
    onWarning(message + cause)
  }
  return { debug: ignore, info: ignore, warn, error: warn }
}

function explain(file: string, exports: Exports): string {
  const named = Object.keys(exports).find((name) => applicationOf(exports[name]) !== undefined)
  const problem = exports.default === undefined ? `${file} gives no bus.` : `What ${file} gives is not a bus.`
  if (named !== undefined) return `${problem} Add: export default ${named}`
  if (isClass(exports.default))
    return `${problem} It is a class. For a Nest module, export waybillApp(AppModule), from 'waybill/nestjs'.`
  const fix =
    'Export what createBus() returns, a promise of it, or a function that returns either, as default or as bus.'
  return `${problem} ${fix}${exports.default === undefined ? '' : ' Run the command of the same release of Waybill.'}`
}
