import { ignore, sleep } from '@waybill/core/internal'
import { PermanentError, WaybillError, type Context, type Handler } from 'waybill'
import { digestOf, type Outgoing, type Payload, type Task } from './contracts.js'
import type { Client, Queryable } from './database.js'
import { drawMessage } from './draw-steps.js'
import { nth } from './random.js'
import { outgoing, send, type Sender } from './sending.js'
import type { SimulatedProcess } from './simulated-process.js'
import type { SimulationState } from './simulation-state.js'

export const TIME_LIMITS = { timeoutMs: 400, graceMs: 100 } as const

const FAILURES = ['error', 'error', 'error', 'error', 'permanent-error', 'timeout'] as const

/** Sends a message's follow-ups and then has its effect, unless it fails somewhere on the way. */
export function handlerFor(
  simulation: SimulationState,
  process: SimulatedProcess,
  client: Client | undefined,
  subscription: number,
): Handler<Payload, Context & { tx?: Queryable }> {
  const { random } = simulation
  const { workMs, failureRate, followUps: style } = nth(simulation.program.subscriptions, subscription)
  const { contract, group } = simulation.subscription(subscription)
  const record = simulation.history.recorderOf(process)
  const work = (): Promise<void> => process.sleep(random.int(0, workMs))

  async function fail(signal: AbortSignal): Promise<void> {
    const failure = random.pick(FAILURES)
    if (failure === 'error') throw new Error('The handler fails')
    if (failure === 'permanent-error') throw new PermanentError('The handler fails for good')
    // The handler times out and then continues, so the bus must refuse its later sends.
    await sleep(process.clock, 2 * TIME_LIMITS.timeoutMs, signal)
  }

  async function followUp({ followUps, sent }: Task, sender: Sender, signal: AbortSignal): Promise<void> {
    const due = followUps.filter((message) => !(style?.skipsSent && sent.has(message)))
    const failsAt = random.chance(failureRate) ? random.int(0, due.length) : undefined
    const branch = async (message: Outgoing, index: number): Promise<void> => {
      await work()
      if (index === failsAt) await fail(signal)
      await send(simulation, sender, message)
      sent.add(message)
    }
    if (style?.parallel) await Promise.all(due.map(branch))
    else for (const [index, message] of due.entries()) await branch(message, index)
    await work()
    if (failsAt === due.length) await fail(signal)
  }

  return (payload, ctx) =>
    process.task(async () => {
      const about = { id: payload.name, key: ctx.key, contract: contract.name, group }
      record({ type: 'started', ...about, digest: digestOf(payload), generated: payload.token })
      const stopWatching = whenGivenUp(process, ctx.signal, () => record({ type: 'lease-lost', ...about }))
      try {
        const within = ctx.tx && (await client?.track(ctx.tx))
        await followUp(taskOf(simulation, subscription, payload), { through: ctx, process, within }, ctx.signal)
        // Without a transaction, only the handler can keep an interrupted run from having its effect.
        if (within === undefined) ctx.signal.throwIfAborted()
        record({ type: 'effect', ...about, transaction: within?.transaction })
      } finally {
        stopWatching()
        record({ type: 'ended', ...about })
      }
    })
}

function taskOf(simulation: SimulationState, subscription: number, { name }: Payload): Task {
  const { random, tasks } = simulation
  const { contracts = [], most = 0 } = nth(simulation.program.subscriptions, subscription).followUps ?? {}
  const prefix = `${name}/${subscription}.`
  // Follow-ups of follow-ups would multiply.
  const limit = name.includes('/') ? Math.min(most, 1) : most
  const task = tasks.get(prefix) ?? {
    followUps: random.list(0, limit, (index) =>
      outgoing(simulation, drawMessage(random, contracts), `${prefix}${index}`),
    ),
    sent: new Set(),
  }
  tasks.set(prefix, task)
  return task
}

/** Calls `callback` when the bus may let the run's key go on without it. Returns a function that cancels that. */
function whenGivenUp(process: SimulatedProcess, signal: AbortSignal, callback: () => void): () => void {
  let cancelGrace = ignore
  const interrupted = (): void => {
    const timedOut = signal.reason instanceof WaybillError && signal.reason.code === 'HANDLER_TIMEOUT'
    if (timedOut) cancelGrace = process.clock.after(TIME_LIMITS.graceMs - 1, callback)
    else callback()
  }
  signal.addEventListener('abort', interrupted)
  return () => {
    cancelGrace()
    signal.removeEventListener('abort', interrupted)
  }
}
