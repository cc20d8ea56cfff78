import type { Bus } from '@waybill/core'
import type { RunConfig } from './config.js'
import type { Recorder } from './history.js'
import { describe, wholeFor, type Payload } from './payload.js'

/**
 * Redrives the main group's dead letters of the ordered command, without the `text` that made them fail. The process
 * kills itself when it comes to the letter with the id `killAt`.
 */
export function repairLetters(bus: Bus, config: RunConfig, record: Recorder, killAt?: string): Promise<number> {
  return bus.deadLetters(wholeFor(config, 'ordered')).redrive({
    repair({ id, body }) {
      if (id === killAt) {
        record({ type: 'fault', what: 'SIGKILL in a redrive', target: id })
        process.kill(process.pid, 'SIGKILL')
      }
      const payload = { ...(JSON.parse(Buffer.from(body).toString()) as Payload), text: undefined }
      record({ ...describe('ordered', payload), type: 'repaired' })
      return payload
    },
  })
}
