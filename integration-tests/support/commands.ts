import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** By default V8 spends more time optimising PGlite's WebAssembly than a test spends running it. */
export const PGLITE_FLAG = '--wasm-tiering-budget=2000000000'

/** The environment without the variables of npm and vitest, which would point a child process at the workspace. */
export const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(VITEST|NODE_PATH$|NODE_OPTIONS$|npm_(package|lifecycle)_|npm_config_local_prefix$)/.test(name),
    ),
  ),
  NO_COLOR: '1',
}

/** Runs a program and returns its standard output. A failure's message holds all that it printed. */
export function run(cwd: string, file: string, ...args: string[]): Promise<string> {
  return runWith({}, cwd, file, ...args)
}

/** As `run`, with more variables in the environment. */
export function runWith(
  variables: Record<string, string>,
  cwd: string,
  file: string,
  ...args: string[]
): Promise<string> {
  const options = { cwd, env: { ...env, ...variables }, timeout: 900_000, maxBuffer: 32 * 1024 * 1024 }
  return new Promise((resolve, reject) => {
    execFile(file, args, options, (error, stdout) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`))
      else resolve(stdout)
    })
  })
}

/** One of the workspace's development tools. */
export function tool(name: string): string {
  return join(ROOT, 'node_modules', '.bin', name)
}
