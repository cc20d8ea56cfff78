import { WaybillError } from 'waybill'
import type { Application } from './application.js'
import type { Action } from './program.js'
import { nth } from './random.js'
import { sendStep } from './sending.js'
import type { Supervisor } from './supervisor.js'
import type { World } from './world.js'

/** Does one step of a program. A step for a process that is not running is left out. */
export async function perform(world: World, supervisors: readonly Supervisor[], action: Action): Promise<void> {
  if ('broker' in action) return nth(world.brokers, action.broker).suffer(action.type, action.forMs)
  const supervisor = nth(supervisors, action.process)
  if (action.type === 'crash') supervisor.crash(action.operations, action.forMs)
  else if (action.type === 'freeze') supervisor.freeze(action.operations, action.forMs)
  else if (action.type === 'stop') world.scheduler.spawn(supervisor.stop(action.timeoutMs, action.forMs))
  else if (supervisor.running !== undefined) begin(world, supervisor.running, action)
}

function begin(
  world: World,
  application: Application,
  action: Extract<Action, { type: 'send' | 'redrive' | 'pause' }>,
): void {
  const work = (): Promise<void> => {
    if (action.type === 'send') return sendStep(world, application, action)
    if (action.type === 'redrive') return redrive(world, application, action.subscription)
    return pause(world, application, action.subscription, action.forMs)
  }
  // It never ends if its process crashes.
  world.scheduler.spawn(application.process.task(work))
}

async function pause(world: World, application: Application, subscription: number, forMs: number): Promise<void> {
  const { process, controls } = application
  world.history.recorderOf(process)({ type: 'fault', what: `pause of subscription ${subscription}` })
  controls.get(subscription)?.pause()
  await process.sleep(forMs)
  controls.get(subscription)?.resume()
}

async function redrive(world: World, { process, bus }: Application, subscription: number): Promise<void> {
  const { contract, group } = world.subscription(subscription)
  world.history.recorderOf(process)({ type: 'fault', what: `redrive of subscription ${subscription}` })
  try {
    await bus.deadLetters(contract, { group }).redrive()
  } catch (error) {
    // An outage or a stop may end it half-way.
    if (!(error instanceof WaybillError)) throw error
  }
}
