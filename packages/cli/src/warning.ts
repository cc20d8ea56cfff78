import type { Cli } from './cli.js'

/** Something that the user should know about one contract. */
export interface Warning {
  readonly contract: string
  readonly message: string
}

/** With `--json` it is one line of JSON, as an error is. */
export function warn({ err }: Cli, { contract, message }: Warning, json: boolean | undefined): Promise<void> {
  if (json) return err.jsonLine({ warning: { contract, message } })
  return err.line({ text: 'warning: ', style: 'yellow' }, `"${contract}": ${message}`)
}
