import assert from 'node:assert/strict'
import { BrokerLoss } from '../../broker-loss.js'
import type { Case } from '../../case.js'
import type { CaseContext } from '../../context.js'
import { STEADY } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import { PowerCutTrial } from '../../faults/power-cut-trial.js'
import { verify } from '../../faults/verify.js'
import { brokerOnDisk, clusterOnDisks } from '../../own-server.js'
import { transportOf } from '../../target.js'
import { quiet } from '../../wait.js'

/** Takes a trial on each URL through one power cut. The first gives the verdict, and a second the figure `lostUnsynced`. */
async function cutPower(context: CaseContext, url: string, unsyncedUrl?: string): Promise<void> {
  const { address, leaseMs } = context.environment
  const broker = brokerOnDisk(context)
  const trialOn = async (name: string, url: string): Promise<PowerCutTrial> =>
    new PowerCutTrial(context, name, await transportOf({ ...address, url }, { leaseMs }))
  const trials = [await trialOn('main', url)]
  if (unsyncedUrl !== undefined) trials.push(await trialOn('unsynced', unsyncedUrl))

  await Promise.all(trials.map((trial) => trial.beforeSync()))
  await broker.disk.sync()
  await Promise.all(trials.map((trial) => trial.handleSome()))
  // The broker gets time to save the workers' positions, which may then be ahead of the messages that it keeps.
  await quiet()
  await Promise.all(trials.map((trial) => trial.sendAtRisk()))
  const cut = await broker.disk.cutPower()
  await broker.restart()
  const [main, unsynced] = await Promise.all(trials.map((trial) => trial.afterRestart(cut)))

  const { accepted, lost, skipped } = main ?? assert.fail('There was no trial')
  Object.assign(context.measurements, { accepted, lost }, unsynced && { lostUnsynced: unsynced.lost })
  if (lost === 0) return
  const after = skipped > 0 ? `, and skipped ${skipped} messages that were sent after its restart` : ''
  throw new BrokerLoss(
    `The broker lost ${lost - skipped} commands that it had confirmed before they reached its disk${after}.`,
  )
}

export const powerCutCases: Case[] = [
  {
    id: 'power-cut.default-settings',
    name: 'after a power cut, a broker with default settings has every confirmed command, and workers skip nothing new',
    guarantee: 'power-cut',
    fault: 'broker',
    needs: 'disk',
    run: (context) => cutPower(context, brokerOnDisk(context).url, brokerOnDisk(context).unsyncedUrl),
  },
  {
    id: 'power-cut-safest.synced',
    name: 'after a power cut, a broker that is set to sync has every confirmed command, and workers skip nothing new',
    guarantee: 'power-cut-safest',
    fault: 'broker',
    needs: 'safest-disk',
    // The broker's setting must do it alone, as on a topic that Waybill did not create.
    run: (context) => cutPower(context, brokerOnDisk(context).unsyncedUrl ?? brokerOnDisk(context).url),
  },
  {
    id: 'power-cut-cluster.leader',
    name: 'a cluster of three whose leader loses power, and comes back with what its disk had, loses and reorders nothing',
    guarantee: 'power-cut-cluster',
    fault: 'cluster',
    needs: 'disk',
    run: withFaults({}, async (run, context) => {
      const cluster = clusterOnDisks(context)
      await Promise.all([run.startWorker(), run.startWorker()])
      await cluster.syncDisks()
      run.load.start(STEADY)
      await run.untilMore(100, 'effect', 'ordered')
      // Finding the leader takes a while, and leases may be lost from the first entry on.
      run.record({ type: 'fault', what: 'the leader is about to lose power', victim: '*' })
      await cluster.cutLeaderPower(context.namespace)
      run.record({ type: 'fault', what: 'the leader has lost power', victim: '*' })
      // It comes back at once, so that it may stand for election with a log that is too short.
      await cluster.revive()
      run.record({ type: 'healed', what: 'the node is back', victim: '*' })
      await run.untilMore(100, 'accepted', 'ordered')
      await verify(run)
    }),
  },
]
