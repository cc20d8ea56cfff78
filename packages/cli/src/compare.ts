import { writeReports } from '@waybill/conformance'
import { matrixOf, parseReport, toJson, toTerminal } from '@waybill/conformance/report'
import type { Command } from 'commander'
import { readPackageFile } from './package-file.js'

/** Adds `waybill compare`. */
export function addCompare(program: Command): void {
  program
    .command('compare')
    .summary('print what each broker guarantees')
    .description('Prints what each broker guarantees, from the run that ships with this version. Needs no broker.')
    .option('--report <dir>', 'also write that run as JSON, JUnit XML, Markdown and HTML')
    .option('--json', 'print that run as JSON, with the verdicts under "matrix"')
    .addHelpText('after', '\nExample:\n  waybill compare --report comparison')
    .action(async (options: { report?: string; json?: boolean }) => {
      const report = parseReport(readPackageFile('docs/guarantees.json'))
      if (options.report !== undefined) await writeReports(report, options.report)
      const { stdout } = process
      stdout.write(options.json ? toJson({ ...report, matrix: matrixOf(report) }) : toTerminal(report, stdout))
    })
}
