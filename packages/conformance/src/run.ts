import { transportFromUrl } from '@waybill/connect'
import { messageOf } from '@waybill/core/transport'
import type { Case, Target } from './case.js'
import { Scene, type LogLine } from './scene.js'

const LOG_LINES_SHOWN = 12

/** Throws if the case fails. Returns the reason if its situation cannot occur on this broker. */
export async function runCase({ cannotOccur, run }: Case, target: Target): Promise<string | undefined> {
  const transport = await transportFromUrl(target.url)
  const reason = cannotOccur?.({ transport, probe: target.probe })
  if (reason !== undefined) return reason
  const scene = new Scene(target, transport)
  try {
    await run(scene)
    return undefined
  } catch (error) {
    if (error instanceof Error) error.message += scene.log.slice(-LOG_LINES_SHOWN).map(format).join('')
    throw error
  } finally {
    await scene.close()
  }
}

function format({ level, fields, message }: LogLine): string {
  return `\n  log ${level}: ${message}${'err' in fields ? `: ${messageOf(fields.err).slice(0, 300)}` : ''}`
}
