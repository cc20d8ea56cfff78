import { PermanentError } from '@waybill/core'
import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, collect, itemCommand, itemEvent, SMALL_FLAVOURS } from '../data.js'
import { quiet, untilCount } from '../wait.js'

export const repairCases: Case[] = [
  ...SMALL_FLAVOURS.map(([flavour, options]): Case => ({
    id: `repair.keeps-id.${flavour}`,
    name: `a letter that is repaired twice runs with each payload under its own id, and an invalid repair leaves it (${flavour})`,
    guarantee: 'repair',
    async run(context) {
      const Work = itemCommand({ ...options, partitions: 1 })
      const runs: string[] = []
      const bus = context.bus()
      const [dead, processed] = [collectEvents(bus, 'dead-lettered'), collectEvents(bus, 'processed')]
      bus.handle(Work, AT_LEAST_ONCE, ({ n }, { id, headers }) => {
        runs.push(`${n} ${id} ${headers.tenant}`)
        if (n < 3) throw new PermanentError('too small')
      })
      await bus.start()
      const letters = bus.deadLetters(Work)
      await bus.send(Work, { n: 1 }, { id: 'payment-1', headers: { tenant: 'acme' } })
      await untilCount('dead letters', dead, 1)
      await assert.rejects(letters.redrive({ repair: () => ({ n: 'two' }) }), { code: 'INVALID_PAYLOAD' })
      assert.equal(await letters.redrive({ repair: () => ({ n: 2 }) }), 1, 'the refused repair took the letter')
      await untilCount('failures of the letter and its repair', dead, 2)
      assert.equal(await letters.redrive({ repair: () => ({ n: 3 }) }), 1)
      await untilCount('runs of the second repair', processed, 1)
      assert.deepEqual(runs, ['1 payment-1 acme', '2 payment-1 acme', '3 payment-1 acme'])
      assert.deepEqual(await collect(letters.list()), [])
    },
  })),
  {
    id: 'repair.one-group',
    name: 'an event that failed its schema is repaired for one group, and no other sees the correction',
    guarantee: 'repair',
    async run(context) {
      const Happened = itemEvent({ partitions: 1 })
      const runs: string[] = []
      const bus = context.bus()
      const dead = collectEvents(bus, 'dead-lettered')
      for (const group of ['billing', 'audit'])
        bus.subscribe(Happened, { ...AT_LEAST_ONCE, group }, ({ n }) => runs.push(`${group} ${n}`))
      await bus.start()
      await context.sendRaw(Happened, '{"n":"one"}')
      await untilCount('dead letters', dead, 2)
      assert.equal(await bus.deadLetters(Happened, { group: 'billing' }).redrive({ repair: () => ({ n: 1 }) }), 1)
      await untilCount('repaired events', runs, 1)
      await quiet()
      assert.deepEqual(runs, ['billing 1'], `these ran: ${runs.join(', ')}`)
    },
  },
]
