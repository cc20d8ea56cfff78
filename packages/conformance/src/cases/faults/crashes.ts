import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { range } from '../../data.js'
import { STEADY, PERMANENT_FAILURE, MAIN_GROUP, POISON } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import { verify } from '../../faults/verify.js'

const FLAVOURS = ['ordered', 'unordered'] as const

/**
 * The bus starts to record a message's runs after two deaths, runs it alone after three more, and makes it a dead
 * letter after two more. Kafka may need a few more.
 */
const MOST_DEATHS = 10

export const crashCases: Case[] = [
  ...(['before the effect', 'after the effect', 'before the acknowledgement'] as const).map((at): Case => ({
    id: `acknowledgement.killed.${at.replace(' the ', '-')}`,
    name: `a worker that is killed ${at} loses and reorders nothing`,
    guarantee: 'acknowledgement',
    fault: 'process',
    run: withFaults({}, async (run) => {
      let victim = await run.startWorker()
      run.load.start(STEADY)
      for (const flavour of FLAVOURS) {
        const survivor = await run.startWorker()
        await run.untilMore(5, 'effect', survivor.name)
        const id = await run.hitFailpoint(victim, { at, flavour, action: 'SIGKILL' })
        const effects = at === 'before the effect' ? 1 : 2
        await run.until(`${id} to come again`, () => run.counts.of('effect', id) >= effects)
        await run.untilProgress()
        victim = survivor
      }
      await verify(run)
    }),
  })),
  {
    id: 'events.only-worker-killed',
    name: 'the only worker is killed, and its successor gets all that was sent meanwhile',
    guarantee: 'events',
    fault: 'process',
    run: withFaults({}, async (run) => {
      const worker = await run.startWorker()
      run.load.start(STEADY)
      await run.untilProgress()
      await run.hitFailpoint(worker, { at: 'before the effect', flavour: 'ordered', action: 'SIGKILL' })
      await run.untilMore(100, 'accepted', 'ordered')
      await run.startWorker()
      run.record({ type: 'healed', what: 'a successor has started' })
      await verify(run)
    }),
  },
  {
    id: 'dead-letters.killed-before-ack',
    name: 'a worker that is killed between a dead letter and its acknowledgement loses neither',
    guarantee: 'dead-letters',
    fault: 'process',
    run: withFaults({}, async (run) => {
      const hopeless: string[] = []
      run.load.start(STEADY)
      for (const flavour of FLAVOURS) {
        const worker = await run.startWorker()
        await run.until('the last dead letter to be acknowledged', () =>
          hopeless.every((id) => run.counts.of('acknowledged', id) > 0),
        )
        const [, id] = await Promise.all([
          run.hitFailpoint(worker, { at: 'after the dead letter', flavour, action: 'SIGKILL' }),
          run.load.send(flavour, 0, PERMANENT_FAILURE),
        ])
        hopeless.push(id)
      }
      await run.startWorker()
      await verify(run, hopeless)
      for (const [index, flavour] of FLAVOURS.entries()) {
        const letters = await run.deadLetters(flavour)
        assert.deepEqual([...new Set(letters.map(({ id }) => id))], [hopeless[index]])
      }
    }),
  },
  ...FLAVOURS.map((flavour): Case => ({
    id: `poison.kills-worker.${flavour}`,
    name: `a message that kills its worker every time becomes a dead letter, and its neighbours do not (${flavour})`,
    guarantee: 'poison',
    fault: 'process',
    run: withFaults({ handlers: { failureRate: 0 } }, async (run) => {
      const neighbours = (): Promise<string>[] => range(0, 12).map((index) => run.load.send(flavour, index % 6))
      const [, poison] = await Promise.all([
        Promise.all(neighbours()),
        run.load.send(flavour, 0, POISON),
        ...neighbours(),
      ])
      const deadLettered = (): boolean => run.counts.of('dead-lettered', poison) > 0
      while (!deadLettered()) {
        assert.ok(run.counts.faults.length <= MOST_DEATHS, `${poison} has killed ${run.counts.faults.length} workers`)
        const worker = await run.startWorker()
        await run.until('a death or a dead letter', () => !worker.alive || deadLettered())
      }
      await verify(run, [poison])
      const letters = await run.deadLetters(flavour)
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
    run: withFaults({ handlers: { delivery: 'at-most-once', failureRate: 0, followUps: 0 } }, async (run) => {
      const [victim, survivor] = await Promise.all([run.startWorker(), run.startWorker()])
      run.load.start(STEADY, ['unordered'])
      await run.untilMore(10, 'effect', victim.name)
      const id = await run.hitFailpoint(victim, { at: 'before the effect', flavour: 'unordered', action: 'SIGKILL' })
      await run.untilMore(300, 'effect', survivor.name)
      const { lost } = await verify(run)
      const started = run.history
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
    run: withFaults({}, async (run) => {
      const [sender] = await Promise.all([run.startSender(), run.startWorker()])
      sender.proxy.set({ latencyMs: 20 })
      sender.send({ type: 'load', load: { keys: 4, burst: 10, pauseMs: 0 } })
      await run.untilMore(60, 'accepted', 'ordered')
      run.record({ type: 'fault', what: 'the sender dies', victim: sender.name })
      await sender.kill()
      assert.ok(run.counts.of('sent', sender.name) > run.counts.of('accepted', sender.name), 'No send was in flight')
      await verify(run)
    }),
  },
  {
    id: 'leases.frozen-worker',
    name: 'a worker that is frozen past its lease is replaced, and harms nothing when it wakes',
    guarantee: 'leases',
    fault: 'process',
    run: withFaults({}, async (run) => {
      const workers = await Promise.all([run.startWorker(), run.startWorker()])
      run.load.start(STEADY)
      for (const [index, flavour] of FLAVOURS.entries()) {
        const victim = workers[index] ?? assert.fail()
        await run.untilProgress()
        const id = await run.hitFailpoint(victim, { at: 'before the effect', flavour, action: 'SIGSTOP' })
        await run.until(`the other worker to take over ${id}`, () => run.counts.of('effect', id) > 0)
        await run.untilProgress()
        victim.signal('SIGCONT')
        run.record({ type: 'healed', what: 'SIGCONT', victim: victim.name })
        await run.until(`${victim.name} to finish ${id}`, () => run.counts.of('effect', id) > 1)
        await run.untilMore(20, 'acknowledged', victim.name)
      }
      await verify(run)
    }),
  },
  {
    id: 'order.rolling-restart',
    name: 'workers that join, leave and are replaced one by one under load repeat and reorder nothing',
    guarantee: 'order',
    fault: 'process',
    run: withFaults({ timing: { leaseMs: 30_000, requestTimeoutMs: 10_000 } }, async (run) => {
      const workers = [await run.startWorker()]
      run.load.start({ ...STEADY, pauseMs: 600 })
      for (const step of ['join', 'join', 'leave', 'join', 'leave', 'leave'] as const) {
        await run.untilProgress()
        run.record({ type: 'fault', what: `a worker ${step}s` })
        if (step === 'join') workers.push(await run.startWorker())
        else await workers.shift()?.shutDown()
      }
      const { duplicated } = await verify(run)
      assert.deepEqual(duplicated, [], `A clean handover repeated ${duplicated.flatMap(({ ids }) => ids).join(', ')}`)
    }),
  },
]
