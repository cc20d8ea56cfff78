import { WaybillError } from 'waybill'
import type { Application } from './application.js'
import type { Action } from './program.js'
import { nth } from './random.js'
import { sendStep } from './sending.js'
import type { SimulationState } from './simulation-state.js'
import type { Supervisor } from './supervisor.js'

/** Does one step of a program. A step for a process that is not running is left out. */
export async function perform(
  simulation: SimulationState,
  supervisors: readonly Supervisor[],
  action: Action,
): Promise<void> {
  if ('broker' in action) return nth(simulation.brokers, action.broker).injectFault(action.type, action.forMs)
  const supervisor = nth(supervisors, action.process)
  if (action.type === 'crash') supervisor.crash(action.operations, action.forMs)
  else if (action.type === 'freeze') supervisor.freeze(action.operations, action.forMs)
  else if (action.type === 'stop') simulation.scheduler.spawn(supervisor.stop(action.timeoutMs, action.forMs))
  else if (supervisor.running !== undefined) begin(simulation, supervisor.running, action)
}

function begin(
  simulation: SimulationState,
  application: Application,
  action: Extract<Action, { type: 'send' | 'redrive' | 'pause' }>,
): void {
  const work = (): Promise<void> => {
    if (action.type === 'send') return sendStep(simulation, application, action)
    if (action.type === 'redrive') return redrive(simulation, application, action.subscription)
    return pause(simulation, application, action.subscription, action.forMs)
  }
  // It never ends if its process crashes.
  simulation.scheduler.spawn(application.process.task(work))
}

async function pause(
  simulation: SimulationState,
  application: Application,
  subscription: number,
  forMs: number,
): Promise<void> {
  const { process, controls } = application
  simulation.history.recorderOf(process)({ type: 'fault', what: `pause of subscription ${subscription}` })
  controls.get(subscription)?.pause()
  await process.sleep(forMs)
  controls.get(subscription)?.resume()
}

async function redrive(
  simulation: SimulationState,
  { process, bus }: Application,
  subscription: number,
): Promise<void> {
  const { contract, group } = simulation.subscription(subscription)
  simulation.history.recorderOf(process)({ type: 'fault', what: `redrive of subscription ${subscription}` })
  try {
    await bus.deadLetters(contract, { group }).redrive()
  } catch (error) {
    // An outage or a stop may end it half-way.
    if (!(error instanceof WaybillError)) throw error
  }
}
