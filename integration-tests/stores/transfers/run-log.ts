import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { KILLS, type Kill, type Step } from './plan.js'

/** What the processes of one run tell the test. Every write is synchronous, so none is lost to a kill. */
export class RunLog {
  constructor(private readonly directory: string) {}

  recordDuplicate(step: Step, n: number): void {
    appendFileSync(join(this.directory, step), `${n}\n`)
  }

  duplicates(step: Step): number[] {
    return this.read(step).split('\n').slice(0, -1).map(Number)
  }

  /** Ends this process if a kill is due here that no other process has carried out. */
  dieIfDue(point: Kill['point'], step: Step, n: number): void {
    for (const [index, kill] of KILLS.entries()) {
      const due = kill.point === point && kill.step === step && n >= kill.from
      if (due && this.take(`kill-${index}`, n)) process.kill(process.pid, 'SIGKILL')
    }
  }

  /** The kills that have happened, each with its transfer. */
  kills(): (Kill & { n: number })[] {
    return KILLS.flatMap((kill, index) => {
      const n = this.read(`kill-${index}`)
      return n === '' ? [] : [{ ...kill, n: Number(n) }]
    })
  }

  private take(name: string, n: number): boolean {
    const path = join(this.directory, name)
    if (existsSync(path)) return false
    try {
      writeFileSync(path, String(n), { flag: 'wx' })
      return true
    } catch {
      return false
    }
  }

  private read(name: string): string {
    const path = join(this.directory, name)
    return existsSync(path) ? readFileSync(path, 'utf8') : ''
  }
}
