import { readdir, readFile } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { run } from './run.js'

/** A pid with the time at which it started, which tells it from a later process with the same pid. */
export interface ProcessId {
  pid: number
  started: string
}

interface Entry extends ProcessId {
  parent: number
}

/** The live process with this pid, if there is one. */
export async function identify(pid: number): Promise<ProcessId | undefined> {
  const entry = process.platform === 'linux' ? await fromProc(pid) : (await fromPs(['-p', String(pid)]))[0]
  return entry && { pid, started: entry.started }
}

/** Whether this very process still runs. */
export async function isAlive({ pid, started }: ProcessId): Promise<boolean> {
  return (await identify(pid))?.started === started
}

/**
 * Kills a process and its descendants, and resolves when they are gone. Its process group would not do:
 * PostgreSQL's backends and Erlang's helpers start sessions of their own.
 */
export async function killTree(root: ProcessId): Promise<void> {
  if (!(await isAlive(root))) return
  // A stopped process starts no children while they are being listed.
  signal(root.pid, 'SIGSTOP')
  const table = await listProcesses()
  const tree = [root]
  for (const { pid } of tree) tree.push(...table.filter(({ parent }) => parent === pid))
  for (const { pid } of tree) signal(pid, 'SIGKILL')
  for (const member of tree) {
    if (!(await exits(member, 30_000))) throw new Error(`Process ${member.pid} still runs 30 s after SIGKILL.`)
  }
}

/** Gives a process five seconds to end on `name`, and then kills it. */
export async function terminate(target: ProcessId, name: NodeJS.Signals): Promise<void> {
  if (await isAlive(target)) signal(target.pid, name)
  if (!(await exits(target, 5_000))) await killTree(target)
}

async function exits(target: ProcessId, withinMs: number): Promise<boolean> {
  const deadline = Date.now() + withinMs
  while (await isAlive(target)) {
    if (Date.now() > deadline) return false
    await sleep(20)
  }
  return true
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error
  }
}

async function listProcesses(): Promise<Entry[]> {
  if (process.platform !== 'linux') return fromPs(['-A'])
  const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger)
  return (await Promise.all(pids.map(fromProc))).filter((entry) => entry !== undefined)
}

let bootId: Promise<string> | undefined

// Slim Linux images have no `ps`, and the start times of `ps` move when the clock is set.
async function fromProc(pid: number): Promise<Entry | undefined> {
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => undefined)
  if (!stat) return undefined
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  const { 0: state, 1: parent, 17: threads, 19: startTicks = '' } = fields
  // A zombie's other threads may still hold its ports and file locks.
  if (state === 'Z' && Number(threads) <= 1) return undefined
  bootId ??= readFile('/proc/sys/kernel/random/boot_id', 'utf8').catch(() => '')
  return { pid, parent: Number(parent), started: `${(await bootId).trim()}/${startTicks}` }
}

async function fromPs(selection: string[]): Promise<Entry[]> {
  const args = [...selection, '-o', 'pid=,ppid=,stat=,lstart=']
  const output = await run({ file: 'ps', args, env: { LC_ALL: 'C', TZ: 'UTC' } }).catch(() => '')
  return output
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => state !== undefined && !state.startsWith('Z'))
    .map(([pid, parent, , ...started]) => ({ pid: Number(pid), parent: Number(parent), started: started.join(' ') }))
}
