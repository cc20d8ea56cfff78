import { WaybillError } from '../support/errors.js'

/**
 * Loads the part of an adapter that imports its client. Clients are optional peers, so an adapter's entry point
 * must reach them only through this.
 */
export async function loadClient<T>(broker: string, packages: readonly string[], load: () => Promise<T>): Promise<T> {
  try {
    return await load()
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause
    const fix = `npm install ${packages.join(' ')}`
    throw new WaybillError('MISSING_CLIENT', `The ${broker} transport needs its client. Run: ${fix}`, { cause })
  }
}
