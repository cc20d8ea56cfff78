import assert from 'node:assert/strict'
import type { Anomalies } from './anomalies.js'
import { check } from './checker.js'
import { groupsOf, type Group } from './config.js'
import { counterexample, counterexampleSteps } from './counterexample.js'
import type { FaultRun } from './fault-run.js'
import { describeBody, leaks } from './payload.js'

/** Ends the run and checks its history. Throws unless every promise held, and just `dead` became dead letters. */
export async function verify(run: FaultRun, dead: readonly string[] = []): Promise<Anomalies> {
  const { context } = run
  await finish(run)
  const history = run.history.read()
  const anomalies = check(history)
  measure(run, anomalies)
  const violation = counterexample(history, anomalies, context.beganAt)
  if (violation !== undefined) {
    context.recount = () => counterexampleSteps(history, anomalies, context.beganAt)
    throw new Error(`${violation}\n  seed ${context.seed}`)
  }
  assert.ok(anomalies.accepted > 0, 'Nothing was accepted')
  const letters = history.flatMap((entry) => (entry.type === 'dead-letter-read' ? entry.id : []))
  assert.deepEqual([...new Set(letters)].sort(), dead.toSorted(), `These became dead letters: ${letters.join(', ')}`)
  return anomalies
}

/** Ends the load, lets the workers finish and stop, and completes the history. */
async function finish(run: FaultRun): Promise<void> {
  const { leaseMs } = run.context.environment
  await run.load.stop()
  for (const sender of run.running('sender')) await sender.shutDown()
  if (run.handlers.delivery === 'at-most-once') await run.drained(leaseMs)
  else if (!(await run.drained()) || !(await finishReplays(run))) {
    // A fresh worker tells a message that is stuck from one that is lost.
    run.record({ type: 'gave-up', what: 'nothing moves', victim: '*' })
    await Promise.all(run.running('worker').map((worker) => worker.kill()))
    await run.startWorker()
    await run.drained(5 * leaseMs)
  }
  await run.until('every worker to be healthy', () => run.running('worker').every(({ status }) => status === 'healthy'))
  await Promise.all(run.running('worker').map((worker) => worker.shutDown()))
  run.checkCrashes()
  assert.ok(run.counts.faults.length > 0, 'No fault fired')
  await run.recordCommits()
  for (const transaction of run.counts.openTransactions) run.record({ type: 'rolled-back', transaction })
  await Promise.all(groupsOf(run.config, run.handlers).map((group) => recordDeadLetters(run, group)))
}

/**
 * Sends one more message of each key, and waits for it. A broker may be repeating a key's last messages in order, and
 * a history that ended in the middle of that would show a stale repeat.
 */
async function finishReplays(run: FaultRun): Promise<boolean> {
  const keys = run.history
    .read()
    .flatMap((entry) => (entry.type === 'sent' && entry.contract === 'ordered' ? (entry.key ?? []) : []))
  await Promise.all([...new Set(keys)].map((key) => run.load.send('ordered', Number(key.slice('k'.length)))))
  return run.drained()
}

async function recordDeadLetters(run: FaultRun, { contract, group }: Group): Promise<void> {
  for (const { id, body } of await run.deadLetters(contract, group)) {
    const message = describeBody(`test.${contract}`, body) ?? { id, contract, digest: 'unreadable' }
    run.record({ ...message, type: 'dead-letter-read', group })
    if (leaks(body)) run.record({ type: 'leaked', id: message.id })
  }
}

function measure({ context, counts }: FaultRun, anomalies: Anomalies): void {
  const { accepted, recoveryMs } = anomalies
  const kills = counts.faults.filter(({ what }) => /SIGKILL|kills/.test(what)).length
  Object.assign(context.measurements, { accepted, kills, recoveryMs })
  const counted = [
    'lost',
    'duplicated',
    'doubled',
    'reordered',
    'disagreeing',
    'stale',
    'overlapping',
    'stuck',
  ] as const
  for (const kind of counted) context.measurements[kind] = anomalies[kind].length
}
