import { resolve } from 'node:path'
import type { Rolldown } from 'tsdown'
import { loadAssets } from '../../packages/ui/src/assets.js'

const ASSETS = resolve('packages/ui/src/assets.ts')

/** Puts the dashboard's finished page into the bundle, so that a user needs neither Preact nor a build. */
export function dashboardPage(): Rolldown.Plugin {
  return {
    name: 'dashboard-page',
    load: async (id) =>
      id === ASSETS ? `export const loadAssets = async () => (${JSON.stringify(await loadAssets())})` : null,
  }
}
