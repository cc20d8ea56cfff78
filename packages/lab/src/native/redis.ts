import { join } from 'node:path'
import { host, redisArguments } from '../catalog.js'
import { installFromConda } from './install.js'
import type { Recipe } from './recipe.js'

/** Valkey or Redis from conda-forge, where each package has the name of its program. */
export function redis(name: 'valkey-server' | 'redis-server'): Recipe {
  return async ({ directory, version, ports }, progress) => {
    const prefix = await installFromConda({ name, version }, progress)
    const args = ['--bind', host, '--port', String(ports.client), '--dir', directory, ...redisArguments]
    // Valkey and Redis refuse to start when the environment names a locale that is not installed.
    return [{ file: join(prefix, 'bin', name), args, env: { LC_ALL: 'C' } }]
  }
}
