import { createBus } from '@waybill/core'
import { ignore } from '@waybill/core/internal'
import { memory } from '@waybill/memory'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { gate } from '../wait.js'
import { LoadGenerator } from './load.js'

// Vitest fails the run at an unhandled rejection.
it('reports the failure of a loop at stop(), and not as an unhandled rejection', async () => {
  const failed = gate()
  const record = (): never => {
    failed.open()
    throw new Error('the disk is full')
  }
  const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore }
  const bus = createBus({ service: 'sender', transport: memory(), logger })
  const load = new LoadGenerator([{ bus, record }], { name: 'case', seed: 1, event: 'ordered' }, undefined)
  load.start({ keys: 1, burst: 1, pauseMs: 0 }, ['ordered'])
  await failed.opened
  await nextTurn()
  await expect(load.stop()).rejects.toThrow('the disk is full')
})
