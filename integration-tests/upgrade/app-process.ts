// A user's application, which a test directs over IPC. The same program runs on a release and on the present source.
import { once } from 'node:events'
import { inspect } from 'node:util'
import { Redis } from 'ioredis'
import pg from 'pg'
import { createBus, PermanentError, RetryAfterError, transportFromUrl } from 'waybill'
import type { Context, Transaction, Transport } from 'waybill'
import { postgresStore } from 'waybill/postgres'
import { redisDedupe } from 'waybill/redis'
import { contractsIn, FAILURE, GROUPS, type ContractName, type Group, type Payload } from './contracts.js'
import type { Calls, Effect, ChildMessage, Outgoing, Reports, Request, Sent, Settings } from './protocol.js'

/** Dozens of these processes start at once, which can keep one from reading an answer within the default limits. */
const STORE_TIMEOUT_MS = 60_000

const settings = JSON.parse(process.argv[2] ?? '') as Settings
const { age, service, namespace, relay = false, handles = [], groups = GROUPS, retryAfterMs = 0 } = settings
const contracts = contractsIn(namespace)
const pool = new pg.Pool({ connectionString: settings.postgres, max: 5 })
const redis = settings.redis === undefined ? undefined : new Redis(settings.redis, { lazyConnect: true })
let proceed: () => void
const proceeded = new Promise<void>((resolve) => (proceed = resolve))

const transport = reportingCreations(await transportFromUrl(settings.broker))
const bus = createBus({
  service,
  namespace,
  transport,
  store: postgresStore(pool, { schema: namespace, relay, timeoutMs: STORE_TIMEOUT_MS }),
})

function toParent(message: ChildMessage): void {
  process.send?.(message)
}

function report<Topic extends keyof Reports>(topic: Topic, report: Reports[Topic]): void {
  toParent({ topic, report })
}

function reportingCreations(transport: Transport): Transport {
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      const { topology } = connection
      const apply = topology.apply.bind(topology)
      topology.apply = (resource) => {
        report('created', resource)
        return apply(resource)
      }
      return connection
    },
  }
}

async function send(message: Outgoing, via: { ctx?: Context; tx?: Transaction } = {}): Promise<Sent> {
  const { contract: name, payload, ...given } = message
  const { ctx, tx } = via
  const [sender, contract, options] = [ctx ?? bus, contracts[name], { ...given, ...(tx && { tx }) }]
  const before = Date.now()
  const { id, duplicate } = await (contract.kind === 'command'
    ? sender.send(contract, payload, options)
    : sender.publish(contract, payload, options))
  const chain = ctx && { correlationId: ctx.correlationId, causationId: ctx.id }
  const sent: Sent = { ...message, ...chain, id, duplicate, between: [before, Date.now()] }
  report('sent', sent)
  return sent
}

function handler(contract: ContractName, group?: Group) {
  return async (payload: Payload, ctx: Context & { tx?: Transaction }): Promise<void> => {
    const { id, key, attempt, headers, correlationId, causationId, signal } = ctx
    const times = { sentAt: ctx.sentAt.getTime(), startedAt: Date.now() }
    report('run', { age, contract, group, payload, id, key, attempt, headers, correlationId, causationId, ...times })
    // As JSON, since Postgres's text cannot hold NUL.
    const effect = JSON.stringify({ age, contract, group, name: payload.name, key } satisfies Effect)
    await ctx.tx?.query(`insert into ${namespace}.effects (effect) values ($1)`, [effect])
    if (payload[age] === 'retry') throw new RetryAfterError(FAILURE, { delayMs: retryAfterMs })
    if (payload[age] === 'fail') throw new Error(FAILURE)
    if (payload[age] === 'reject') throw new PermanentError(FAILURE)
    if (payload[age] === 'hold') await Promise.race([proceeded, once(signal, 'abort')])
    signal.throwIfAborted()
    if (payload.post)
      await send({ contract: 'posted', payload: { name: payload.name, key, data: payload.data } }, { ctx })
  }
}

// The behaviour `retry` goes on until a process of the other age takes the message.
const atLeastOnce = { delivery: 'at-least-once', retry: { attempts: 1000 } } as const
const effectivelyOnce = { ...atLeastOnce, delivery: 'effectively-once' } as const
const ordered = { delivery: 'effectively-once', retry: { attempts: 3, delayMs: 10 } } as const

function subscribe(name: 'posted' | 'noticed', group: Group): void {
  const control =
    name === 'posted'
      ? bus.subscribe(contracts.posted, { ...ordered, group }, handler(name, group))
      : bus.subscribe(contracts.noticed, { ...atLeastOnce, group }, handler(name, group))
  if (group === settings.pausedGroup) control.pause()
}

for (const name of handles) {
  if (name === 'posted' || name === 'noticed') for (const group of groups) subscribe(name, group)
  else if (name === 'task') bus.handle(contracts.task, atLeastOnce, handler(name))
  else if (name === 'receipt') {
    const dedupe = redis && redisDedupe(redis, { ttlMs: 600_000, timeoutMs: STORE_TIMEOUT_MS })
    bus.handle(contracts.receipt, { ...atLeastOnce, dedupe }, handler(name))
  } else if (name === 'entry') bus.handle(contracts.entry, ordered, handler(name))
  else bus.handle(contracts[name], effectivelyOnce, handler(name))
}

for (const topic of ['processed', 'acknowledged', 'duplicate'] as const) {
  bus.on(topic, ({ contract, group, id, attempt }) => report(topic, { contract, group, id, attempt }))
}
bus.on('accepted', ({ contract, id }) => report('accepted', { contract, id }))
bus.on('retrying', ({ contract, group, id, attempt, error }) => {
  report('retrying', { contract, group, id, attempt, error: (error as Error).message })
})

const calls: Calls = {
  start: () => bus.start(),
  stop: (timeoutMs) => bus.stop({ timeoutMs }),
  stats: () => bus.stats(),
  send: (message) => send(message),
  redrive: (contract, group, options) => bus.deadLetters(contracts[contract], { group }).redrive(options),
  proceed() {
    proceed()
    return proceeded
  },
  async letters(contract, group) {
    const letters = []
    for await (const letter of bus.deadLetters(contracts[contract], { group }).list()) letters.push(letter)
    return letters
  },
  async write(message, hold) {
    const tx = await pool.connect()
    let failed = true
    try {
      await tx.query('begin')
      const sent = await send(message, { tx })
      if (hold) await proceeded
      await tx.query('commit')
      failed = false
      return sent
    } finally {
      tx.release(failed)
    }
  },
}

process.on('message', ({ call, method, args }: Request) => {
  const answer = (calls[method] as (...args: unknown[]) => Promise<unknown>)(...args)
  answer.then(
    (result) => toParent({ call, result }),
    (error: unknown) => toParent({ call, error: inspect(error) }),
  )
})
// The test disconnects when it is done, and also when it dies.
process.on('disconnect', () => process.exit())
