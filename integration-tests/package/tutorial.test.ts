// Follows docs/tutorial.md as its reader would, from an empty folder, block by block:
// - a `ts` block is saved under the name in its first line;
// - an `sh` block is run, and its output is not compared;
// - a `console` block names its terminal, and holds commands (`$ ...`), Ctrl-C (`^C`) and the lines that must appear.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { codeBlocksOf } from '../../scripts/snippets.js'
import { sharedTarball } from '../support/builds.js'
import { env, ROOT, runWith } from '../support/commands.js'
import { needPrivate } from '../support/servers.js'

/** The reader types short commands here. Each other terminal runs a service until Ctrl-C. */
const MAIN_TERMINAL = '# Terminal 1'

const QUIET_NPM = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' }

/** A service in a terminal of its own. */
interface Service {
  /** Waits for as many new lines as `expected` has, and requires those lines. */
  shows(expected: readonly string[], options?: { inAnyOrder: boolean }): Promise<void>
  /** Presses Ctrl-C, and requires a clean exit with no line that the page has not shown. */
  interrupt(): Promise<void>
}

const linesOf = (text: string): string[] => text.split('\n').slice(0, -1)

/** Hides what the page says will differ: a dead letter's ref and time, and with them the widths of the columns. */
const masked = (line: string): string =>
  line
    .replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/, 'REF')
    .replace(/\b\d{4}-\d\d-\d\dT[\d:.]+Z/, 'TIME')
    .replace(/ +/g, ' ')

function startService(folder: string, command: string): Service {
  const child = spawn('sh', ['-c', `exec ${command}`], { cwd: folder, env })
  onTestFinished(() => void child.kill('SIGKILL'))
  const exited = once(child, 'close')
  let [output, errors, shown] = ['', '', 0]
  child.stdout.on('data', (chunk) => (output += String(chunk)))
  child.stderr.on('data', (chunk) => (errors += String(chunk)))
  const unseen = (): string[] => linesOf(output).slice(shown)
  return {
    async shows(expected, options) {
      await expect.poll(() => unseen().length >= expected.length || child.exitCode !== null).toBe(true)
      const arranged = (lines: readonly string[]) => (options?.inAnyOrder ? lines.toSorted() : lines)
      expect(arranged(unseen()), errors).toEqual(arranged(expected))
      shown += expected.length
    },
    async interrupt() {
      child.kill('SIGINT')
      expect(await exited, errors).toEqual([0, null])
      expect(unseen()).toEqual([])
    },
  }
}

async function follow(page: string, emptyFolder: string): Promise<Service[]> {
  let folder = emptyFolder
  const shell = async (script: string) => linesOf(await runWith(QUIET_NPM, folder, 'sh', '-ec', script))
  const services = new Map<string, Service>()

  async function useTerminal(terminal: string, lines: string[]): Promise<void> {
    const script = lines.flatMap((line) => (line.startsWith('$ ') ? [line.slice(2)] : [])).join('\n')
    const expected = lines.filter((line) => !line.startsWith('$ '))
    if (terminal === MAIN_TERMINAL) {
      expect((await shell(script)).map(masked)).toEqual(expected.map(masked))
      return
    }
    if (script !== '') services.set(terminal, startService(folder, script))
    const service = services.get(terminal)
    if (service === undefined) throw new Error(`Nothing runs in "${terminal}"`)
    if (expected[0] === '^C') return service.interrupt()
    // A message that was waiting can reach its handler before start() resolves.
    await service.shows(expected, { inAnyOrder: script !== '' })
  }

  for (const { language, line, code, file } of codeBlocksOf(page)) {
    const [terminal = '', ...lines] = linesOf(code)
    if (file !== undefined) await writeFile(join(folder, file), code)
    // The script's last line of output is the folder in which it leaves the reader.
    else if (language === 'sh') folder = (await shell(`${code}pwd`)).at(-1) ?? folder
    else if (language === 'console') await useTerminal(terminal, lines)
    else throw new Error(`The test cannot follow the block at line ${line} of the tutorial`)
  }
  return [...services.values()]
}

// The tutorial uses no namespace, so its brokers cannot be shared with other tests.
const [nats, rabbitmq] = await Promise.all([needPrivate('nats'), needPrivate('rabbitmq')])

if (nats && rabbitmq) {
  it('the tutorial works as written, and prints what it shows', { timeout: 600_000 }, async () => {
    const tarball = await sharedTarball()
    const folder = await mkdtemp(join(tmpdir(), 'waybill-tutorial-'))
    onTestFinished(() => rm(folder, { recursive: true, force: true }))

    const page = (await readFile(join(ROOT, 'docs/tutorial.md'), 'utf8'))
      .replaceAll('/path/to/waybill', dirname(tarball))
      .replace(/nats:\/\/[\d.]+:\d+/g, nats.url)
      .replace(/amqp:\/\/[^']+/g, rabbitmq.url)
    const services = await follow(page, folder)
    expect(services).toHaveLength(2)
    for (const service of services) await service.interrupt()
  })
}
