import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { range } from '../../data.js'
import { drilled, STEADY } from '../../faults/drill.js'
import { HOPELESS, MAIN_GROUP, POISON } from '../../faults/part.js'

const FLAVOURS = ['ordered', 'unordered'] as const

/** Two unmarked deaths make a suspect, three single it out, and two more convict it. Kafka may need a few more. */
const MOST_DEATHS = 10

export const crashCases: Case[] = [
  ...(['before the effect', 'after the effect', 'before the acknowledgement'] as const).map((at): Case => ({
    id: `acknowledgement.killed.${at.replace(' the ', '-')}`,
    name: `a worker that is killed ${at} loses and reorders nothing`,
    guarantee: 'acknowledgement',
    fault: 'process',
    run: drilled({}, async (drill) => {
      let victim = await drill.worker()
      drill.sending.start(STEADY)
      for (const flavour of FLAVOURS) {
        const survivor = await drill.worker()
        await drill.more(5, 'effect', survivor.name)
        const id = await drill.trap(victim, { at, flavour, action: 'SIGKILL' })
        const effects = at === 'before the effect' ? 1 : 2
        await drill.until(`${id} to come again`, () => drill.tally.count('effect', id) >= effects)
        await drill.flow()
        victim = survivor
      }
      await drill.verify()
    }),
  })),
  {
    id: 'events.only-worker-killed',
    name: 'the only worker is killed, and its successor gets all that was sent meanwhile',
    guarantee: 'events',
    fault: 'process',
    run: drilled({}, async (drill) => {
      const worker = await drill.worker()
      drill.sending.start(STEADY)
      await drill.flow()
      await drill.trap(worker, { at: 'before the effect', flavour: 'ordered', action: 'SIGKILL' })
      await drill.more(100, 'accepted', 'ordered')
      await drill.worker()
      drill.record({ type: 'healed', what: 'a successor has started' })
      await drill.verify()
    }),
  },
  {
    id: 'dead-letters.killed-before-ack',
    name: 'a worker that is killed between a dead letter and its acknowledgement loses neither',
    guarantee: 'dead-letters',
    fault: 'process',
    run: drilled({}, async (drill) => {
      const hopeless: string[] = []
      drill.sending.start(STEADY)
      for (const flavour of FLAVOURS) {
        const worker = await drill.worker()
        await drill.until('the last dead letter to be acknowledged', () =>
          hopeless.every((id) => drill.tally.count('acknowledged', id) > 0),
        )
        const [, id] = await Promise.all([
          drill.trap(worker, { at: 'after the dead letter', flavour, action: 'SIGKILL' }),
          drill.sending.send(flavour, 0, HOPELESS),
        ])
        hopeless.push(id)
      }
      await drill.worker()
      await drill.verify(hopeless)
      for (const [index, flavour] of FLAVOURS.entries()) {
        const letters = await drill.deadLetters(flavour)
        assert.deepEqual([...new Set(letters.map(({ id }) => id))], [hopeless[index]])
      }
    }),
  },
  ...FLAVOURS.map((flavour): Case => ({
    id: `poison.kills-worker.${flavour}`,
    name: `a message that kills its worker every time becomes a dead letter, and its neighbours do not (${flavour})`,
    guarantee: 'poison',
    fault: 'process',
    run: drilled({ handling: { flakiness: 0 } }, async (drill) => {
      const neighbours = (): Promise<string>[] => range(0, 12).map((index) => drill.sending.send(flavour, index % 6))
      const [, poison] = await Promise.all([
        Promise.all(neighbours()),
        drill.sending.send(flavour, 0, POISON),
        ...neighbours(),
      ])
      const convicted = (): boolean => drill.tally.count('dead-lettered', poison) > 0
      while (!convicted()) {
        assert.ok(drill.tally.faults.length <= MOST_DEATHS, `${poison} has killed ${drill.tally.faults.length} workers`)
        const worker = await drill.worker()
        await drill.until('a death or a dead letter', () => !worker.alive || convicted())
      }
      await drill.verify([poison])
      const letters = await drill.deadLetters(flavour)
      assert.deepEqual(
        letters.map(({ id, reason }) => [id, reason]),
        [[poison, 'worker-crashed']],
      )
    }),
  })),
  {
    id: 'at-most-once.worker-killed',
    name: 'an at-most-once worker that is killed loses what it was running, and nothing runs twice',
    guarantee: 'at-most-once',
    fault: 'process',
    run: drilled({ handling: { delivery: 'at-most-once', flakiness: 0, followUps: 0 } }, async (drill) => {
      const [victim, survivor] = await Promise.all([drill.worker(), drill.worker()])
      drill.sending.start(STEADY, ['unordered'])
      await drill.more(10, 'effect', victim.name)
      const id = await drill.trap(victim, { at: 'before the effect', flavour: 'unordered', action: 'SIGKILL' })
      await drill.more(300, 'effect', survivor.name)
      const { lost } = await drill.verify()
      const started = drill.history
        .read()
        .flatMap((entry) => (entry.type === 'started' ? `${entry.group} ${entry.id}` : []))
      assert.equal(new Set(started).size, started.length, 'A message ran twice')
      const lostIds = lost.flatMap(({ ids, group }) => (group === MAIN_GROUP ? ids : []))
      assert.ok(lostIds.includes(id), `${id} came again`)
      assert.ok(lostIds.length <= 16, `${lostIds.length} messages were lost, which is more than can run at once`)
    }),
  },
  {
    id: 'stored.sender-killed',
    name: 'a sender that is killed with sends in flight has stored all that resolved',
    guarantee: 'stored',
    fault: 'process',
    run: drilled({}, async (drill) => {
      const [sender] = await Promise.all([drill.sender(), drill.worker()])
      sender.proxy.set({ latencyMs: 20 })
      sender.tell({ type: 'load', load: { keys: 4, burst: 10, pauseMs: 0 } })
      await drill.more(60, 'accepted', 'ordered')
      drill.record({ type: 'fault', what: 'the sender dies', victim: sender.name })
      await sender.kill()
      assert.ok(
        drill.tally.count('sent', sender.name) > drill.tally.count('accepted', sender.name),
        'No send was in flight',
      )
      await drill.verify()
    }),
  },
  {
    id: 'leases.frozen-worker',
    name: 'a worker that is frozen past its lease is replaced, and harms nothing when it wakes',
    guarantee: 'leases',
    fault: 'process',
    run: drilled({}, async (drill) => {
      const workers = await Promise.all([drill.worker(), drill.worker()])
      drill.sending.start(STEADY)
      for (const [index, flavour] of FLAVOURS.entries()) {
        const victim = workers[index] ?? assert.fail()
        await drill.flow()
        const id = await drill.trap(victim, { at: 'before the effect', flavour, action: 'SIGSTOP' })
        await drill.until(`the other worker to take over ${id}`, () => drill.tally.count('effect', id) > 0)
        await drill.flow()
        victim.signal('SIGCONT')
        drill.record({ type: 'healed', what: 'SIGCONT', victim: victim.name })
        await drill.until(`${victim.name} to finish ${id}`, () => drill.tally.count('effect', id) > 1)
        await drill.more(20, 'acknowledged', victim.name)
      }
      await drill.verify()
    }),
  },
  {
    id: 'order.rolling-restart',
    name: 'workers that join, leave and are replaced one by one under load repeat and reorder nothing',
    guarantee: 'order',
    fault: 'process',
    run: drilled({ timing: { leaseMs: 30_000, requestTimeoutMs: 10_000 } }, async (drill) => {
      const workers = [await drill.worker()]
      drill.sending.start({ ...STEADY, pauseMs: 600 })
      for (const step of ['join', 'join', 'leave', 'join', 'leave', 'leave'] as const) {
        await drill.flow()
        drill.record({ type: 'fault', what: `a worker ${step}s` })
        if (step === 'join') workers.push(await drill.worker())
        else await workers.shift()?.dismiss()
      }
      const { duplicated } = await drill.verify()
      assert.deepEqual(duplicated, [], `A clean handover repeated ${duplicated.flatMap(({ ids }) => ids).join(', ')}`)
    }),
  },
]
