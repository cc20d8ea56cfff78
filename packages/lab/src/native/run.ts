import { tail } from '@waybill/containers/internal'
import { execFile } from 'node:child_process'
import { accessSync, constants } from 'node:fs'
import { basename, delimiter, join } from 'node:path'

/** A program to run. `env` adds to this process's environment. */
export interface Command {
  file: string
  args: readonly string[]
  env?: NodeJS.ProcessEnv
  cwd?: string
  uid?: number
  gid?: number
}

/** Runs a program to its end and gives its standard output. A failure carries the end of what it printed. */
export function run({ file, args, env, ...options }: Command): Promise<string> {
  return new Promise((resolve, reject) => {
    const settings = { ...options, env: { ...process.env, ...env }, maxBuffer: 2 ** 26, timeout: 15 * 60_000 }
    execFile(file, args, settings, (error, stdout, stderr) => {
      if (error) reject(new Error(`${basename(file)} failed:\n${tail(stdout + stderr) || error.message}`))
      else resolve(stdout)
    })
  })
}

/** The path of a program on PATH. */
export function which(program: string): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  return directories.map((directory) => join(directory, program)).find(isExecutable)
}

/** This process's PATH with `directory` in front. */
export function pathWith(directory: string): string {
  return [directory, process.env.PATH].filter(Boolean).join(delimiter)
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}
