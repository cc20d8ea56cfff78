import { which } from './native/run.js'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']

/** The path of the machine's Chromium: that in `$CHROMIUM`, or else the first on PATH. */
export function findChromium(): string | undefined {
  return process.env.CHROMIUM ?? NAMES.map((name) => which(name)).find(Boolean)
}
