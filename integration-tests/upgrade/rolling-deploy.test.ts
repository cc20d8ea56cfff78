import { describe, test, vi } from 'vitest'
import { need } from '../support/servers.js'
import { quiet, until } from '../support/wait.js'
import type { App } from './app.js'
import { FAILURE, GROUPS, type Age, type Payload } from './contracts.js'
import { Deployment, needBrokers } from './deployment.js'
import { useProjects } from './projects.js'
import { asFirstListed, type Outgoing } from './protocol.js'
import { needReleases } from './need-releases.js'
import { Traffic } from './traffic.js'

const stores = await need('postgres')
const brokers = await needBrokers()
const releases = await needReleases()

// Each deployment keeps about five processes busy.
vi.setConfig({ maxConcurrency: 2 })

const AGES = ['old', 'new'] as const
const UNORDERED = ['charge', 'legacy'] as const
const WORKER = { handles: ['entry', ...UNORDERED, 'posted'], groups: [GROUPS[0]], retryAfterMs: 1000 } as const

/** One message on a channel of Waybill's own, and one on an existing resource. Each has a follow-up. */
function pair(title: string, behaviour: Pick<Payload, Age> = {}): Outgoing[] {
  return UNORDERED.map((contract) => {
    const name = `${contract} ${title}`
    return { contract, id: name, headers: { tenant: title }, payload: { name, post: true, ...behaviour } }
  })
}

const namesOf = (messages: Outgoing[]) => messages.map(({ payload }) => payload.name)
const send = (sender: App, messages: Outgoing[]) => Promise.all(messages.map((each) => sender.call('send', each)))

async function deadLettersOf(app: App) {
  return (await Promise.all(UNORDERED.map((contract) => app.call('letters', contract)))).flat().map(asFirstListed)
}

async function isWaitingForATable({ pool, namespace }: Deployment): Promise<boolean> {
  const waits = `select from pg_locks join pg_class on pg_class.oid = relation
    where not granted and relnamespace = $1::regnamespace`
  return (await pool.query(waits, [namespace])).rows.length > 0
}

describe.runIf(stores).for(releases)('a rolling deploy from release $version, and back', (release) => {
  const programOf = useProjects(release)

  test.concurrent.for(brokers)(
    'has each effect once and each key in order on $name',
    { timeout: 600_000 },
    async (broker, context) => {
      const { expect } = context
      const deployment = await Deployment.create(context, programOf, broker, { postgres: stores?.postgres ?? '' })
      const addWorker = (age: Age) => deployment.add(age, 'worker', WORKER)
      const addRelay = (age: Age) => deployment.add(age, 'relay', { relay: true })
      const addSender = (age: Age) => deployment.add(age, 'shop')
      const reportedBy = (age: Age, topic: 'acknowledged' | 'processed' | 'duplicate', messages: Outgoing[]) =>
        deployment.waitFor(`${age} workers to report "${topic}"`, () =>
          namesOf(messages).filter((name) => !deployment.reported(topic, age).some(({ id }) => id === name)),
        )
      const singles: Outgoing[] = []

      /** While only workers of this age run, they leave inbox ids, retries and dead letters for those of the other. */
      async function leave(age: Age, senders: Record<Age, App>) {
        const each = (title: string, behaviour?: Pick<Payload, Age>) =>
          AGES.map((from) => ({ from, messages: pair(`${title} by ${age}, from ${from}`, behaviour) }))
        const kinds = [each('handled'), each('retried', { [age]: 'retry' }), each('rejected', { [age]: 'reject' })]
        await Promise.all(kinds.flat().map(({ from, messages }) => send(senders[from], messages)))
        const [handled = [], retried = [], rejected = []] = kinds.map((kind) =>
          kind.flatMap(({ messages }) => messages),
        )
        singles.push(...handled, ...retried, ...rejected)
        await reportedBy(age, 'acknowledged', [...handled, ...retried, ...rejected])
        const letters = await deadLettersOf(senders[age])
        expect(letters.map(({ id }) => id).sort()).toEqual(namesOf(rejected).sort())
        return { handled, retried, rejected, letters }
      }

      /** Once only workers of this age run, they go on with what the others left. */
      async function takeOver(age: Age, senders: Record<Age, App>, left: Awaited<ReturnType<typeof leave>>) {
        const { handled, retried, rejected, letters } = left
        const listed = await deadLettersOf(senders[age])
        expect(listed).toHaveLength(letters.length)
        expect(listed).toEqual(expect.arrayContaining(letters))
        for (const contract of UNORDERED) await senders[age].call('redrive', contract)
        await reportedBy(age, 'processed', [...retried, ...rejected])
        for (const name of namesOf(retried)) {
          const runs = deployment.reported('run').filter(({ id }) => id === name)
          const last = runs.find((run) => run.age === age)
          const failures = runs.filter((run) => run.age !== age)
          expect(last?.attempt, name).toBe(Math.max(...failures.map(({ attempt }) => attempt)) + 1)
          expect({ ...last, age: 0, attempt: 0, startedAt: 0 }).toEqual({
            ...failures[0],
            age: 0,
            attempt: 0,
            startedAt: 0,
          })
        }
        // JetStream drops a repeated id itself, so there only a plain copy reaches the inbox.
        for (const from of AGES) {
          const receipts = await send(senders[from], handled)
          expect(receipts.map(({ duplicate }) => duplicate)).toEqual(handled.map(() => broker.name === 'nats'))
        }
        if (broker.name !== 'nats') return reportedBy(age, 'duplicate', handled)
        const charges = handled.filter(({ contract }) => contract === 'charge')
        for (const { payload } of charges) await deployment.sendPlain('charge', payload)
        return reportedBy(age, 'duplicate', charges)
      }

      // The release runs alone, under load.
      const [oldA, oldB, oldRelay, oldSender] = [addWorker('old'), addWorker('old'), addRelay('old'), addSender('old')]
      const [newA, newB, newRelay, newSender] = [addWorker('new'), addWorker('new'), addRelay('new'), addSender('new')]
      await oldA.start()
      await Promise.all([oldB.start(), oldRelay.start(), oldSender.start()])
      const traffic = new Traffic(deployment, [oldSender])
      context.onTestFinished(() => traffic.stop())
      await traffic.flowThrough(oldA, oldB)

      // New processes migrate the tables while old transactions hold them. The handlers write to the outbox afterwards.
      const held = pair('held', { old: 'hold' })
      const open: Outgoing = { contract: 'charge', payload: { name: 'open', post: true } }
      singles.push(...held, open)
      await send(oldSender, held)
      const committed = oldSender.call('write', open, true)
      await deployment.waitFor('transactions to be open', () => {
        const begun = [...deployment.reported('run'), ...oldSender.reports.sent.filter(({ id }) => id === 'open')]
        return namesOf([...held, open]).filter((name) => !begun.some(({ id }) => id === name))
      })
      let settled = false
      const started = Promise.all([newSender.start(), newRelay.start()])
      void Promise.allSettled([started]).then(() => (settled = true))
      await until('the migration to end or wait', async () => settled || (await isWaitingForATable(deployment)), 60_000)
      await Promise.all([committed, started, ...[oldA, oldB, oldSender].map((app) => app.call('proceed'))])

      await traffic.useSenders(oldSender, newSender)
      const senders = { old: oldSender, new: newSender }
      const leftByOld = await leave('old', senders)
      await traffic.flowThrough(oldA, oldB)

      // The workers and the relay are replaced one by one.
      await newA.start()
      await traffic.flowThrough(oldA, oldB, newA)
      await oldA.stop()
      await Promise.all([newB.start(), oldRelay.stop()])
      await traffic.flowThrough(oldB, newA, newB)
      await oldB.stop()
      await takeOver('new', senders, leftByOld)
      await traffic.useSenders(newSender)
      await oldSender.stop()
      await traffic.flowThrough(newA, newB)

      // The rollback: the release starts on the migrated tables, and takes over again.
      const [backWorker, backRelay, backSender] = [addWorker('old'), addRelay('old'), addSender('old')]
      senders.old = await backSender.start()
      await traffic.useSenders(backSender, newSender)
      const leftByNew = await leave('new', senders)
      await Promise.all([backWorker.start(), backRelay.start()])
      await traffic.flowThrough(newA, newB, backWorker)
      await Promise.all([newA.stop(), newRelay.stop()])
      await newB.stop()
      await takeOver('old', senders, leftByNew)
      await traffic.flowThrough(backWorker)
      await traffic.stop()

      const sent = [
        ...traffic.streams.flatMap(({ contract, sent }) => sent.map((name) => ({ contract, name }))),
        ...singles.map(({ contract, payload }) => ({ contract, name: payload.name })),
      ]
      const expected = sent.flatMap(({ contract, name }) => [`${contract}: ${name}`, `posted: ${name}`])
      const effects = async () => (await deployment.effects()).map(({ contract, name }) => `${contract}: ${name}`)
      await deployment.waitFor('effects', async () => {
        const seen = new Set(await effects())
        return expected.filter((each) => !seen.has(each))
      })
      await until('the outbox to be empty', async () => (await backRelay.call('stats')).store?.outboxBacklog === 0)
      await quiet()
      await backWorker.stop()

      expect((await effects()).sort()).toEqual(expected.sort())
      const all = await deployment.effects()
      for (const { key, sent } of traffic.streams.filter(({ key }) => key !== undefined)) {
        for (const contract of ['entry', 'posted']) {
          const ofKey = all.filter((effect) => effect.contract === contract && effect.key === key)
          expect(ofKey.map(({ name }) => name)).toEqual(sent)
        }
      }
      // No run failed by accident, as in a deadlock with the migration.
      expect(deployment.reported('retrying').filter(({ error }) => error !== FAILURE)).toEqual([])
      for (const relay of [oldRelay, newRelay, backRelay]) expect(relay.reports.accepted, relay.title).not.toEqual([])
      for (const age of AGES) {
        const contracts = new Set(all.filter((effect) => effect.age === age).map(({ contract }) => contract))
        expect(contracts).toEqual(new Set(WORKER.handles))
      }
    },
  )
})
