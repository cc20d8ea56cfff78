import { writeReports } from '@waybill/conformance'
import { matrixOf, parseRecordedRun, RECORDED_RUN, toTerminal } from '@waybill/conformance/report'
import type { Command } from 'commander'
import type { Cli } from './cli.js'
import { readPackageFile } from './package-file.js'

/** Adds `waybill compare`. */
export function addCompare(program: Command, { out }: Cli): void {
  program
    .command('compare')
    .summary('print where the brokers differ')
    .description(
      "Prints where the brokers' guarantees differ, from the run that ships with this version. Needs no broker.",
    )
    .option('--all', 'also print the rows on which all agree, and every figure and note')
    .option('--report <dir>', 'also write that run as JSON, JUnit XML, Markdown and HTML')
    .option('--json', 'print that run as JSON, with the verdicts under "matrix"')
    .addHelpText(
      'after',
      '\nExit codes: 0 printed, 2 could not run.\n\nExample:\n  waybill compare --report comparison',
    )
    .action(async (options: { all?: boolean; report?: string; json?: boolean }) => {
      const report = parseRecordedRun(readPackageFile(RECORDED_RUN))
      if (options.report !== undefined) await writeReports(report, options.report)
      if (options.json) await out.json({ ...report, matrix: matrixOf(report) })
      else await out.raw(toTerminal(report, out.screen, { brief: !options.all }))
    })
}
