import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../../case.js'
import { STEADY } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import { verify } from '../../faults/verify.js'
import { partitionableCluster } from '../../own-server.js'

/** Each broker's other two nodes elect new leaders in this time, while the old leader may still take requests. */
const PARTITION_MS = 20_000

export const partitionCases: Case[] = [
  {
    id: 'partition.leader-isolated',
    name: 'a cluster of three whose leader is cut off from the others, but not from clients, loses and reorders nothing',
    guarantee: 'partition',
    fault: 'cluster',
    needs: 'partitions',
    run: withFaults({}, async (run, context) => {
      const cluster = partitionableCluster(context)
      await Promise.all([run.startWorker(), run.startWorker()])
      run.load.start(STEADY)
      await run.untilMore(100, 'effect', 'ordered')
      run.record({ type: 'fault', what: 'the leader is cut off', victim: '*' })
      await cluster.isolateLeader(context.namespace)
      await delay(PARTITION_MS)
      await cluster.heal()
      run.record({ type: 'healed', what: 'the partition', victim: '*' })
      await run.untilMore(100, 'accepted', 'ordered')
      await verify(run)
    }),
  },
]
