import {
  ignore,
  lifetime,
  type Connection,
  type DeadLetterQueue,
  type Delivery,
  type Transport,
} from '@waybill/core/internal'
import type { Broker } from './broker.js'
import { recordBody } from './history.js'
import type { SimulatedProcess } from './simulated-process.js'
import type { SimulationState } from './simulation-state.js'

/** Does `work` on the broker, `extraMs` later than the network alone would. */
type Request = <T>(work: () => Promise<T>, extraMs?: number) => Promise<T>

/** The broker as one process sees it: every request and answer takes time, and can meet an outage or a crash. */
export function transportFor(process: SimulatedProcess, broker: Broker, simulation: SimulationState): Transport {
  return {
    ...broker.memory,
    address: process.restarted ? broker.plan.laterAddress : broker.plan.address,
    harness: { clock: process.clock, register: ignore, track: ignore, entered: ignore },
    async connect(context) {
      const socket = lifetime(context.signal)
      process.ended.addEventListener('abort', () => socket.abort(), { signal: socket.signal })
      const travel = async (extraMs: number): Promise<void> => {
        await process.transit(simulation.random.int(0, broker.plan.latencyMs) + extraMs)
        if (socket.signal.aborted || broker.has('outage')) throw new Error('the connection is closed')
      }
      const request: Request = async (work, extraMs = 0) => {
        await travel(extraMs)
        try {
          return await work()
        } finally {
          await travel(0)
        }
      }
      const real = await request(() => broker.connect({ ...context, signal: socket.signal }))
      return remote(real, request, process, broker, simulation)
    },
  }
}

function remote(
  real: Connection,
  request: Request,
  process: SimulatedProcess,
  broker: Broker,
  simulation: SimulationState,
): Connection {
  const { random, scheduler } = simulation
  const { topology } = real
  const record = simulation.history.recorderOf(process)

  /** As with a commit or a channel, the key's later deliveries lose their acknowledgements together with an earlier one. */
  const laterOfKey = new Map<Delivery, Delivery[]>()
  const doomed = new WeakSet<Delivery>()
  const acknowledge = (delivery: Delivery): Promise<void> => {
    const later = laterOfKey.get(delivery) ?? []
    laterOfKey.delete(delivery)
    if (!doomed.has(delivery) && (!broker.has('lost-acknowledgements') || random.chance(0.3))) return delivery.ack()
    if (doomed.has(delivery) || random.chance(0.7)) {
      for (const each of later) doomed.add(each)
      delivery.release()
    } else void delivery.ack()
    return Promise.reject(new Error('the acknowledgement had no answer'))
  }

  return {
    topology: {
      ...topology,
      inspect: (resource) => request(() => topology.inspect(resource)),
      apply: (resource) => request(() => topology.apply(resource), random.int(0, broker.plan.createMs)),
      destroy: (resource) => request(() => topology.destroy(resource)),
    },
    send: (channel, batch) => request(() => real.send(channel, batch)),
    consume: (subscription, intake) =>
      request(() =>
        real.consume(subscription, {
          ...intake,
          deliver(delivery) {
            scheduler.moved()
            recordBody(record, 'received', subscription, delivery.message.body)
            if (subscription.channel.ordered) {
              for (const [held, later] of laterOfKey) {
                if (held.lease === delivery.lease && held.message.key === delivery.message.key) later.push(delivery)
              }
              laterOfKey.set(delivery, [])
            }
            intake.deliver({
              ...delivery,
              ack: () => request(() => acknowledge(delivery)),
              // Never at once, or a bus that gives back all it gets would keep time from passing.
              release: () =>
                void process.clock.after(1 + random.int(0, broker.plan.latencyMs), () => delivery.release()),
            })
          },
        }),
      ),
    defer: (...copy) => request(() => real.defer(...copy)),
    deadLetters: (subscription) => remoteDeadLetters(real.deadLetters(subscription), request),
    stats: (subscription) => request(() => real.stats(subscription)),
    ping: () => request(() => real.ping()),
    close: () => request(() => real.close()),
  }
}

function remoteDeadLetters(real: DeadLetterQueue, request: Request): DeadLetterQueue {
  return {
    write: (letter) => request(() => real.write(letter)),
    requeue: (message) => request(() => real.requeue(message)),
    async *scan() {
      const pages = real.scan()[Symbol.asyncIterator]()
      for (;;) {
        const page = await request(() => pages.next())
        if (page.done === true) return
        yield page.value.map((letter) => ({ message: letter.message, remove: () => request(() => letter.remove()) }))
      }
    },
  }
}
