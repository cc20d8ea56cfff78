import { containerLauncher, engineAnswers } from './container/launcher.js'
import type { Instance } from './instance.js'
import type { Launcher } from './launcher.js'
import { nativeLauncher } from './native/launcher.js'

/** The launcher for new servers: `WAYBILL_LAB_LAUNCHER`, or else containers if a Docker engine answers. */
export async function chooseLauncher(): Promise<Instance['launcher']> {
  const choice = process.env.WAYBILL_LAB_LAUNCHER
  if (choice === 'native' || choice === 'container') return choice
  if (choice) throw new Error(`WAYBILL_LAB_LAUNCHER is "${choice}". Set it to "native" or "container", or unset it.`)
  return (await engineAnswers()) ? 'container' : 'native'
}

export function launcherOf({ launcher }: Instance): Launcher {
  return launcher === 'native' ? nativeLauncher : containerLauncher
}
