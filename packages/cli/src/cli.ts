import { EXIT, type ExitCode } from './exit.js'
import type { Host } from './host.js'
import { Output } from './output.js'

/** One run of the command. */
export class Cli {
  readonly host: Host
  /** For the result, and nothing else. */
  readonly out: Output
  /** For progress, questions, warnings and errors. */
  readonly err: Output
  /** A command that throws while this is `ok` ends as `unable`. */
  exitCode: ExitCode = EXIT.ok

  constructor(host: Host) {
    this.host = host
    this.out = new Output(host.stdout)
    this.err = new Output(host.stderr)
  }
}
