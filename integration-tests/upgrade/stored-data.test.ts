import { describe, test, type ExpectStatic } from 'vitest'
import type { DeadLetter } from 'waybill'
import { range } from '../support/fixture.js'
import { need, withOption } from '../support/servers.js'
import { quiet, until, untilCount } from '../support/wait.js'
import type { App } from './app.js'
import { FAILURE, GROUPS, type ContractName, type Group, type Payload } from './contracts.js'
import { Deployment, nameOf, needBrokers } from './deployment.js'
import { useProjects } from './projects.js'
import { asFirstListed, type Delivered, type Outgoing, type Run, type Sent } from './protocol.js'
import { needReleases } from './need-releases.js'

const stores = await need('postgres', 'redis')
const brokers = await needBrokers()
const releases = await needReleases()

const [STATEMENTS, AUDIT] = GROUPS
const ALL: ContractName[] = ['task', 'entry', 'charge', 'receipt', 'legacy', 'posted', 'noticed']
const WAIT_MS = 6000
const HOUR_MS = 3_600_000

const AWKWARD = ' "Zoë" \\ 100%25 +a=b; ,\t\r\n\0\u2028\uFFFF 💸 '
const DATA = { [AWKWARD]: [AWKWARD, '\uD83D', '', null, true, -1.5e-7, Number.MAX_SAFE_INTEGER, { a: [[]] }] }
const HEADERS = { Tenant: AWKWARD, 'x.empty_value-1': '' }
const MALFORMED = '{"name": "Zoë'
const KEYS = ['plain', AWKWARD, 'é'.repeat(127), 'sha256:0']

/** A message with awkward text wherever a sender can put some. */
function message(contract: ContractName, name: string, payload: Partial<Payload> = {}, more = {}): Outgoing {
  const id = name + AWKWARD
  const metadata = { id, headers: HEADERS, correlationId: `chain of ${id}` }
  return { contract, payload: { name: id, data: DATA, ...payload }, ...metadata, ...more }
}

const groupsOf = (contract: string) => (contract === 'posted' || contract === 'noticed' ? GROUPS : [undefined])
const label = ({ contract, group, id }: Omit<Delivered, 'attempt'>) => `${contract} ${group ?? '-'} ${id}`
const labelsOf = (sent: Sent[]) =>
  sent.flatMap((each) => groupsOf(each.contract).map((group) => label({ ...each, group })))

function missing(labels: string[], reports: Delivered[]): string[] {
  const seen = new Set(reports.map(label))
  return labels.filter((each) => !seen.has(each))
}

async function inTurn(app: App, method: 'send' | 'write', messages: Outgoing[]): Promise<Sent[]> {
  const sent: Sent[] = []
  for (const each of messages) sent.push(await app.call(method, each))
  return sent
}

async function deadLettersOf(app: App): Promise<(DeadLetter & { contract: ContractName; group?: Group })[]> {
  const queues = [['task'], ['entry'], ['legacy'], ['noticed', STATEMENTS], ['posted', STATEMENTS]] as const
  const lists = queues.map(async ([contract, group]) =>
    (await app.call('letters', contract, group)).map((letter) => ({ ...letter, contract, group })),
  )
  return (await Promise.all(lists)).flat().sort((a, b) => a.ref.localeCompare(b.ref))
}

function expectTime(expect: ExpectStatic, time: number | undefined, { between, id }: Sent, laterMs = 0): void {
  expect(time, id).toBeGreaterThanOrEqual(between[0] + laterMs)
  expect(time, id).toBeLessThanOrEqual(between[1] + laterMs)
}

function expectWhole(expect: ExpectStatic, run: Run, sent: Sent, attempt: number): void {
  const { contract, payload, id, headers = {}, correlationId = id, causationId, delayMs = 0 } = sent
  const { sentAt, startedAt, group, ...content } = run
  const expected = { age: 'new', contract, payload, id, key: payload.key, headers, correlationId, causationId, attempt }
  expect(content, group).toEqual(expected)
  expectTime(expect, sentAt, sent)
  expect(startedAt, id).toBeGreaterThanOrEqual(sentAt + delayMs)
}

describe.runIf(stores).for(releases)('what release $version stored', (release) => {
  const programOf = useProjects(release)

  test.concurrent.for(brokers)('is read whole on $name', async (broker, context) => {
    const { expect } = context
    const shared = { postgres: stores?.postgres ?? '', redis: stores?.redis, retryAfterMs: WAIT_MS }
    const deployment = await Deployment.create(context, programOf, broker, shared)
    const oldWorker = deployment.add('old', 'worker', { handles: ALL, pausedGroup: AUDIT })
    const oldSender = deployment.add('old', 'shop')
    const oldRelay = deployment.add('old', 'relay', {
      relay: true,
      broker: withOption(broker.url, 'maxMessageBytes=131072'),
    })
    // The new worker's process is loaded early, so that it can start while the delays still run.
    const worker = deployment.add('new', 'worker', { handles: ALL, relay: true })
    const sender = deployment.add('new', 'another service')
    await oldWorker.start()
    await Promise.all([oldSender.start(), oldRelay.start()])
    const send = (...messages: Outgoing[]) => inTurn(oldSender, 'send', messages)
    const write = (...messages: Outgoing[]) => inTurn(oldSender, 'write', messages)
    const acknowledgedByOld = (sent: Sent[]) =>
      deployment.waitFor('the release to acknowledge', () =>
        missing(labelsOf(sent), oldWorker.reports.acknowledged).filter((each) => !each.includes(AUDIT)),
      )

    // The release's relay sets a row aside, since the row is too large for it.
    const setAside = await write(message('entry', 'set aside', { key: 'large', data: 'x'.repeat(100_000) }))
    await until('a row to be set aside', async () => (await oldRelay.call('stats')).store?.setAside === 1)
    await oldRelay.stop()
    // The release promised that the later rows of its key go on.
    const behind = await write(message('entry', 'behind the row that is set aside', { key: 'large' }))

    // The release's worker leaves inbox ids, dedupe marks, a follow-up in the outbox, and dead letters.
    const handled = await send(...(['charge', 'receipt', 'legacy'] as const).map((each) => message(each, 'handled')))
    const cause = await send(message('entry', 'cause', { key: AWKWARD, post: true }))
    const rejected = await send(
      message('task', 'rejected', { old: 'reject' }, { expiresInMs: HOUR_MS }),
      message('legacy', 'rejected', { old: 'reject' }),
      message('noticed', 'rejected', { old: 'reject' }),
      message('posted', 'rejected', { old: 'reject', key: 'rejected' }),
    )
    const exhausted = await send(message('entry', 'exhausted', { old: 'fail', key: AWKWARD }))
    const expired = await send(message('task', 'expired', {}, { delayMs: 1, expiresInMs: 2 }))
    const redriven = await send(message('posted', 'redriven', { old: 'reject', key: 'redriven' }))
    await deployment.sendRaw('task', MALFORMED)
    await acknowledgedByOld([...handled, ...cause, ...rejected, ...exhausted, ...expired, ...redriven])
    await until('the malformed message', () => oldWorker.reports.acknowledged.length === 12)
    const followUp = oldWorker.reports.sent

    // The release's worker finishes messages behind unfinished ones. Kafka's commits record that only in their metadata.
    const mixed = await send(...range(42).map((n) => message('task', `mixed ${n}`, n % 7 ? {} : { old: 'hold' })))
    const unfinished = mixed.filter(({ payload }) => payload.old === 'hold')
    await acknowledgedByOld(mixed.filter((each) => !unfinished.includes(each)))

    const retried = await send(
      ...(['task', 'legacy', 'noticed'] as const).map((each) => message(each, 'retried', { old: 'retry' })),
    )
    await acknowledgedByOld(retried)
    await oldWorker.stop(500)

    // With no worker and no relay, all the rest stays on the broker and in the outbox.
    await oldSender.call('redrive', 'posted', STATEMENTS, { ids: redriven.map(({ id }) => id) })
    const oldLetters = await deadLettersOf(oldSender)
    const backlog = (place: string): Outgoing[] => [
      ...(['task', 'charge', 'legacy', 'noticed'] as const).map((each) => message(each, place)),
      { contract: 'task', payload: { name: `${place}, with no options` } },
      ...range(12).flatMap((n) =>
        (['entry', 'posted'] as const).map((each) => message(each, `${place} ${n}`, { key: KEYS[n % KEYS.length] })),
      ),
    ]
    const delays = (place: string, delayMs: number): Outgoing[] =>
      (['task', 'noticed'] as const).map((each) => message(each, `${place} for ${delayMs} ms`, {}, { delayMs }))
    const expiring = [
      ...(await send(message('task', 'expires on the broker', {}, { expiresInMs: 1000 }))),
      ...(await write(message('task', 'expires in the outbox', {}, { expiresInMs: 1000 }))),
    ]
    const waiting = [...(await send(...backlog('queued'))), ...(await write(...backlog('written')))]
    const resentByOld = await send(...handled.map(({ contract }) => message(contract, 'handled')))
    await send(...delays('queued', HOUR_MS))
    await write(...delays('written', HOUR_MS))
    const delayed = [...(await send(...delays('queued', WAIT_MS))), ...(await write(...delays('written', WAIT_MS)))]
    await oldSender.stop()
    await until('the expiry', () => expiring.every(({ between }) => Date.now() > between[1] + 1000))

    await Promise.all([worker.start(), sender.start()])
    const lastOfKey = await sender.call('write', message('entry', 'written after the upgrade', { key: 'large' }))
    behind.push(lastOfKey)

    // Another service repeats what the release has handled. JetStream drops a repeated id itself, so plain copies go too.
    const resent = await inTurn(
      sender,
      'send',
      handled.map(({ contract }) => message(contract, 'handled')),
    )
    const copied = handled.filter(({ contract }) => contract !== 'legacy')
    for (const { contract, id } of copied) await deployment.sendPlain(contract, { name: id })
    expect(resent.map(({ duplicate }) => duplicate)).toEqual(resent.map(() => broker.name === 'nats'))
    const repeats = [...[...resentByOld, ...resent].filter(({ duplicate }) => !duplicate), ...copied]

    const due = [
      ...labelsOf([...followUp, ...unfinished, ...retried, ...redriven, ...waiting, ...behind, ...delayed]),
      ...labelsOf(rejected).filter((each) => each.includes(AUDIT)),
    ]
    await deployment.waitFor('messages', () => missing([...due, ...labelsOf(expiring)], worker.reports.acknowledged))
    await untilCount('duplicates', worker.reports.duplicate, repeats.length)

    // The dead letters are those that the release listed, and the two that expired since.
    const letters = await deadLettersOf(sender)
    const isNew = ({ id }: DeadLetter) => expiring.some((each) => each.id === id)
    expect(letters.filter((letter) => !isNew(letter)).map(asFirstListed)).toEqual(oldLetters)
    expect(letters).toHaveLength(9)
    expect(
      letters.filter(({ reason }) => reason === 'malformed-body').map(({ body }) => Buffer.from(body).toString()),
    ).toEqual([MALFORMED])
    for (const [sent, failure] of [
      [rejected, { reason: 'permanent-error', attempts: 1, error: FAILURE }],
      [exhausted, { reason: 'attempts-exhausted', attempts: 3, error: FAILURE }],
      [[...expired, ...expiring], { reason: 'expired', attempts: 0 }],
    ] as const) {
      for (const each of sent) {
        const letter = letters.find(({ contract, id }) => contract === each.contract && id === each.id)
        expect(letter).toMatchObject({ ...failure, key: each.payload.key, headers: HEADERS })
        expect(letter).toMatchObject({ type: each.contract, correlationId: each.correlationId ?? each.id })
        expect(JSON.parse(Buffer.from(letter?.body ?? []).toString())).toEqual(each.payload)
        expectTime(expect, letter?.sentAt?.getTime(), each)
        if (each.expiresInMs) expectTime(expect, letter?.expiresAt?.getTime(), each, each.expiresInMs)
      }
    }
    const withheld = labelsOf([...setAside, ...expiring])
    expect(missing(withheld, worker.reports.run)).toEqual(withheld)

    // An operator redrives the dead letters and the row that was set aside.
    for (const { contract, group, id, reason } of letters) {
      if (reason !== 'malformed-body') await sender.call('redrive', contract, group, { ids: [id], ignoreExpiry: true })
    }
    expect((await worker.call('stats')).store).toMatchObject({ setAside: 1 })
    const { code, stderr } = await deployment.command('outbox', 'retry', '--yes')
    expect(code, stderr).toBe(0)
    const revived = labelsOf([...rejected, ...exhausted, ...expired, ...expiring, ...setAside])
    const expected = [...new Set([...due, ...revived])]
    await deployment.waitFor('redriven messages', () => missing(expected, worker.reports.processed))
    // RabbitMQ cannot count the messages that wait while a worker consumes.
    await deployment.waitFor('the messages that are due in an hour to be counted', async () => {
      const { subscriptions } = await worker.call('stats')
      return subscriptions
        .filter(({ contract }) => broker.name !== 'rabbitmq' && ['task', 'noticed'].includes(contract))
        .flatMap(({ contract, delayed }) => (delayed === 2 ? [] : [`${contract} has ${String(delayed)}`]))
    })
    await quiet()
    await worker.stop()

    // Each message ran once, as it was sent. What the release finished, and what is not due, did not run.
    const { run: runs, duplicate: duplicates } = worker.reports
    expect(runs.map(label).sort()).toEqual(expected.sort())
    expect(duplicates.map(label).sort()).toEqual(labelsOf(repeats).sort())
    const allSent = [...deployment.reported('sent', 'old'), lastOfKey]
    for (const run of runs) {
      const sent = allSent.find(({ contract, id }) => contract === run.contract && id === run.id) as Sent
      const failed = oldWorker.reports.run.findLast(
        (each) => each.payload.old === 'retry' && label(each) === label(run),
      )
      expectWhole(expect, run, sent, (failed?.attempt ?? 0) + 1)
      if (failed) expect(run.startedAt, run.id).toBeGreaterThanOrEqual(failed.startedAt + WAIT_MS)
    }
    expect(runs.filter(({ attempt }) => attempt > 1)).toHaveLength(retried.length)

    for (const key of [...KEYS, 'large']) {
      for (const [contract, group] of [['entry'], ['posted', STATEMENTS], ['posted', AUDIT]] as const) {
        const ids = [...waiting, ...behind, ...setAside]
          .filter((each) => each.contract === contract && each.payload.key === key)
          .map(({ id }) => id)
        const ran = runs.filter((run) => run.contract === contract && run.group === group).map(({ id }) => id)
        expect(ran.filter((id) => ids.includes(id))).toEqual(ids)
      }
    }

    // The present code found every resource in place. It adds only the outbox's marker, and a crash log on first use.
    expect(deployment.reported('created', 'old')).not.toEqual([])
    const created = deployment.reported('created', 'new').map(nameOf)
    expect(created.filter((name) => !/_journal|_waybill-outbox-marker_/.test(name))).toEqual([])
    expect(new Set(created.flatMap((name) => /outbox-marker_[0-9a-f]+/.exec(name) ?? [])).size).toBe(1)
  })
})
