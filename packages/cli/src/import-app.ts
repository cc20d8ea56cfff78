import { messageOf } from '@waybill/core/internal'
import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import { CliError, isForbiddenStart } from './errors.js'
import { findBus, type Close, type Exports } from './find-bus.js'
import { importTypeScript } from './import-typescript.js'

/** Tells a framework's package, such as `waybill/nestjs`, not to start the bus. It stays set until the process ends. */
const INSPECTING = Symbol.for('waybill.inspecting')

/**
 * Runs the file, and gives what `findBus` makes of it. Node runs JavaScript just as it does for the application. Only
 * TypeScript needs a compiler.
 */
export async function importApp(file: string, onOpened: (close: Close) => void): Promise<Exports> {
  const path = resolve(file)
  const found = await stat(path).catch(() => undefined)
  if (!found?.isFile()) throw new CliError('APP_NOT_FOUND', `There is no file ${path}.`)
  Reflect.set(globalThis, INSPECTING, true)
  try {
    const module: unknown = await (/\.([cm]?ts|tsx)$/.test(path)
      ? importTypeScript(path)
      : import(pathToFileURL(path).href))
    const exports = await findBus(module as Exports, onOpened)
    // A rejection that the file has left unhandled must end the process now, and not half-way through the work.
    await setImmediate()
    return exports
  } catch (error) {
    if (isForbiddenStart(error)) throw error
    throw new CliError('APP_FAILED', `Cannot load ${file}: ${messageOf(error)}${placeOf(error)}`)
  }
}

/** The first line of the stack that is the user's. */
function placeOf(error: unknown): string {
  const frames = error instanceof Error ? (error.stack?.match(/^ +at .*:\d+:\d+\)?$/gm) ?? []) : []
  const frame = frames.find((each) => !/node:|node_modules/.test(each))
  return frame === undefined ? '' : `\n  ${frame.trim()}`
}
