import type { Bus } from '@waybill/core'
import type { Operator } from '@waybill/core/operating'
import { ignore } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, collect, itemCommand, itemEvent, type ItemContract } from '../data.js'
import { sendOrPublish, handleOrSubscribe } from '../either-kind.js'
import { untilCount } from '../wait.js'

const Work = itemCommand({ partitions: 2 })
const Happened = itemEvent({ ...BY_KEY, partitions: 2 })
const MISSING = { code: 'TOPOLOGY_MISSING' }

function worker(context: CaseContext, ...contracts: ItemContract[]): Bus {
  const bus = context.bus('worker', { provision: false })
  for (const contract of contracts) handleOrSubscribe(bus, contract, AT_LEAST_ONCE, ignore)
  return bus
}

async function namesOf(operator: Operator, state: 'missing' | 'present'): Promise<string[]> {
  const { resourceDiffs } = await operator.diff()
  return resourceDiffs.filter((resourceDiff) => resourceDiff.state === state).map(({ resource }) => resource.name)
}

async function expectNamed(bus: Bus, missing: readonly string[]): Promise<void> {
  assert.notDeepEqual(missing, [], 'the broker says that nothing is missing')
  await assert.rejects(bus.start(), ({ code, message }: { code: string; message: string }) => {
    assert.equal(code, MISSING.code, message)
    const unnamed = missing.filter((name) => !message.includes(name))
    const [, more = 0] = /and (\d+) more/.exec(message) ?? []
    assert.ok(unnamed.length <= Number(more), `${unnamed.join(', ')} is neither named nor counted in: ${message}`)
    return true
  })
}

export const provisioningCases: Case[] = [
  {
    id: 'provisioning.creates-nothing',
    name: 'with provision: false, start names what is missing, and no start, send, listing or stats creates any of it',
    guarantee: 'provisioning',
    async run(context) {
      const bus = worker(context, Work, Happened)
      const operator = await context.operator(bus)
      await expectNamed(bus, await namesOf(operator, 'missing'))
      const sender = worker(context)
      await sender.start()
      for (const contract of [Work, Happened]) {
        await assert.rejects(sendOrPublish(sender, contract, { n: 1 }), { ...MISSING, outcome: 'rejected' })
      }
      await assert.rejects(collect(sender.deadLetters(Work).list()), MISSING)
      await assert.rejects(sender.deadLetters(Work).redrive(), MISSING)
      await assert.rejects(sender.deadLetters(Happened).purge(), { code: /^(TOPOLOGY_MISSING|UNKNOWN_GROUP)$/ })
      assert.equal((await operator.stats()).problems.length, 2, 'stats of what does not exist are a problem')
      assert.deepEqual(await namesOf(operator, 'present'), [], 'resources were created')
    },
  },
  {
    id: 'provisioning.after-apply',
    name: "with provision: false, delays, retries, dead letters and redrives work on what an operator's apply made",
    guarantee: 'provisioning',
    async run(context) {
      const handled: string[] = []
      let broken = true
      const bus = worker(context)
      for (const contract of [Work, Happened]) {
        handleOrSubscribe(bus, contract, { ...AT_LEAST_ONCE, retry: { attempts: 2, delayMs: 1100 } }, () => {
          if (broken) throw new Error('broken')
          handled.push(contract.kind)
        })
      }
      const dead = collectEvents(bus, 'dead-lettered')
      await (await context.operator(bus)).apply(ignore)
      const applied = context.created.length
      await bus.start()
      await bus.send(Work, { n: 1 }, { delayMs: 500 })
      await bus.publish(Happened, { n: 1 })
      await untilCount('dead letters', dead, 2)
      broken = false
      for (const contract of [Work, Happened]) assert.equal(await bus.deadLetters(contract).redrive(), 1)
      await untilCount('redriven messages', handled, 2)
      assert.deepEqual(handled.sort(), ['command', 'event'])
      assert.deepEqual(context.created.slice(applied), [], 'the bus created resources')
    },
  },
  {
    id: 'provisioning.drift',
    name: 'with provision: false, start refuses a contract that has drifted, and names a resource that was deleted',
    guarantee: 'provisioning',
    async run(context) {
      const operator = await context.operator(worker(context, Work))
      await operator.apply(ignore)
      const drifted = worker(context, itemCommand({ ...BY_KEY, partitions: 2 }))
      await assert.rejects(drifted.start(), { code: 'TOPOLOGY_CONFLICT', message: new RegExp(context.namespace) })
      await context.delete(Work, 'worker', 'dead-letters')
      const missing = await namesOf(operator, 'missing')
      await expectNamed(worker(context, Work), missing)
      assert.deepEqual(await namesOf(operator, 'missing'), missing)
    },
  },
]
