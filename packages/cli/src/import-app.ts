import { messageOf } from '@waybill/core/internal'
import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { CliError, isForbiddenStart } from './errors.js'

type Exports = Readonly<Record<string, unknown>>

/** Node runs JavaScript just as it does for the application. Only TypeScript needs a compiler. */
export async function importApp(file: string): Promise<Exports> {
  const path = resolve(file)
  const found = await stat(path).catch(() => undefined)
  if (!found?.isFile()) throw new CliError('APP_NOT_FOUND', `There is no file ${path}.`)
  try {
    const exports: unknown = await (/\.([cm]?ts|tsx)$/.test(path) ? compile(path) : import(pathToFileURL(path).href))
    // A rejection that the file has left unhandled must end the process now, and not half-way through the work.
    await setImmediate()
    return exports as Exports
  } catch (error) {
    if (isForbiddenStart(error)) throw error
    throw new CliError('APP_FAILED', `Cannot load ${file}: ${messageOf(error)}${placeOf(error)}`)
  }
}

async function compile(path: string): Promise<Exports> {
  const { createJiti } = await import('jiti')
  return createJiti(path, { fsCache: false, interopDefault: false, tsconfigPaths: true }).import<Exports>(path)
}

/** The first line of the stack that is the user's. */
function placeOf(error: unknown): string {
  const frames = error instanceof Error ? (error.stack?.match(/^ +at .*:\d+:\d+\)?$/gm) ?? []) : []
  const frame = frames.find((each) => !/node:|node_modules/.test(each))
  return frame === undefined ? '' : `\n  ${frame.trim()}`
}
