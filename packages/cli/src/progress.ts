import { ignore } from '@waybill/core/internal'
import type { Cli } from './cli.js'

const EVERY_MS = 2000

/** Gives a function to call as often as there is news. It prints a line now and then, and none in a short run. */
export function progressOn({ err, host }: Cli): (news: () => string) => void {
  let lastAt = host.now()
  return (news) => {
    if (host.now() - lastAt < EVERY_MS) return
    lastAt = host.now()
    err.line({ text: news(), style: 'dim' }).catch(ignore)
  }
}
