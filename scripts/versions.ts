// Runs the conformance suite on other versions of the brokers. See docs/contributing/versions.md.
import { messageOf } from '@waybill/core/internal'
import { Command, InvalidArgumentError, Option } from 'commander'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { EXIT } from '../packages/cli/src/exit.js'
import { pathOf, readVersionRuns, writeVersionRuns } from './committed.js'
import { keyOf, OTHER_SERVERS, type OtherServer } from './versions-plan.js'
import type { Job } from './versions-process.js'
import { isAsExpected, VERSION_RUNS, type VersionRun } from './versions-runs.js'
import { toVersionFindings, toVersionTable } from './versions-section.js'

interface Options {
  readonly servers?: OtherServer[]
  readonly allFaults?: boolean
  readonly match?: string
  readonly report: string
  readonly update?: boolean
}

const options = new Command('npm run test:versions --')
  .option('--servers <a,b>', 'only these, such as kafka=3.9.1,nats=2.15.3', parseServers)
  .option('--all-faults', 'every fault that needs no cluster, not only those of npm test')
  .addOption(new Option('--match <text>', 'only what has the text as its id, or in its name').conflicts('update'))
  .option('--report <dir>', "where each case's full result goes", 'conformance-report/versions')
  .option('--update', `merge each server's run into ${VERSION_RUNS}, and regenerate the comparison`)
  .parse()
  .opts<Options>()

try {
  process.exitCode = await main(options.servers ?? OTHER_SERVERS)
} catch (error) {
  console.error(`error: ${messageOf(error)}`)
  process.exitCode = EXIT.unable
}

async function main(servers: readonly OtherServer[]): Promise<number> {
  const unlisted = servers.find((server) => !OTHER_SERVERS.includes(server))
  if (options.update && unlisted) throw new Error(`To record ${keyOf(unlisted)}, add it to scripts/versions-plan.ts.`)
  await mkdir(options.report, { recursive: true })

  const runs: VersionRun[] = []
  const [failed, unable]: [string[], string[]] = [[], []]
  for (const server of servers) {
    const run = await runOn(server)
    if (run === undefined) {
      unable.push(keyOf(server))
      continue
    }
    runs.push(run)
    if (!isAsExpected(server, run)) failed.push(keyOf(server))
    if (options.update) await writeVersionRuns([...readVersionRuns(), run])
  }
  console.log([toVersionTable(runs, servers), ...toVersionFindings(runs)].join('\n\n'))
  if (failed.length > 0) console.error(`These did not pass: ${failed.join(',')}`)
  if (unable.length > 0) console.error(`These could not be run: ${unable.join(',')}`)
  if (failed.length > 0) return EXIT.failed
  return unable.length > 0 ? EXIT.unable : EXIT.ok
}

/** Gives nothing if the run could not be made. Its process has then printed why. */
async function runOn(server: OtherServer): Promise<VersionRun | undefined> {
  const { allFaults = server.allFaults, match = '', report } = options
  const stem = join(report, `${server.broker}-${server.version}`)
  const job: Job = {
    server: { ...server, allFaults },
    match,
    runFile: `${stem}.json`,
    resultsFile: `${stem}.results.jsonl`,
  }
  console.error(`Running the suite on ${keyOf(server)}`)
  const env = { ...process.env, WAYBILL_LAB_VERSIONS: keyOf(server) }
  const child = fork(pathOf('scripts/versions-process.ts'), [JSON.stringify(job)], { env })
  await once(child, 'exit')
  return child.exitCode === 0 ? (JSON.parse(await readFile(job.runFile, 'utf8')) as VersionRun) : undefined
}

function parseServers(list: string): OtherServer[] {
  return list.split(',').map((entry) => {
    const [, name, version = ''] = /^(\w+)=([\w.-]+)$/.exec(entry.trim()) ?? []
    const ofBroker = OTHER_SERVERS.filter(({ broker }) => broker === name)
    const broker = ofBroker[0]?.broker
    if (broker === undefined) throw new InvalidArgumentError('Expected a list such as kafka=3.9.1,nats=2.15.3.')
    return ofBroker.find((server) => server.version === version) ?? { broker, version }
  })
}
