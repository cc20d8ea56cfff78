import { planOf, subscriptionOf, type Resource } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import type { CaseContext } from '../../context.js'
import { withTopology } from '../../topology.js'
import { until } from '../../wait.js'
import { onBothFlavours } from './both-flavours.js'
import { CostWorker } from './cost-worker.js'
import { provision } from './defaults.js'
import { contractOf, FLAVOURS, type Flavour } from './protocol.js'

const FURTHER_CONTRACTS = ['b', 'c', 'd', 'e']

export const footprintCases: readonly Case[] = [
  ...FLAVOURS.map((flavour): Case => ({
    id: `footprint.resources.${flavour}`,
    name: `a command's worker creates the resources of its plan and no others, and they are counted (${flavour})`,
    guarantee: 'footprint',
    cannotOccur: ({ probe }) => (probe.inProcess ? 'there is no broker outside the process' : undefined),
    async run(context) {
      const Work = contractOf(flavour)
      await provision(context, [Work])
      const plan = await withTopology(context.transport, (topology) =>
        Promise.resolve(planOf(topology, subscriptionOf(Work, context.namespace, 'worker'))),
      )
      assert.deepEqual(new Set(context.created.map(titleOf)), new Set(plan.map(titleOf)))
      const { measurements, probe } = context
      measurements.resources = 0
      for (const resource of new Map(plan.map((each) => [titleOf(each), each])).values()) {
        const { count = 1, partitions } = (await probe.readBack?.(resource)) ?? {}
        assert.ok(count > 0, `The broker does not have the ${titleOf(resource)}`)
        measurements.resources += count
        if (partitions !== undefined) measurements.partitions = (measurements.partitions ?? 0) + partitions
      }
    },
  })),
  {
    id: 'footprint.sockets',
    name: 'a bus sends and handles one command or five, and its sockets are counted',
    guarantee: 'footprint',
    fault: 'process',
    run: (context) =>
      onBothFlavours(async (flavour) => {
        const [one, several] = [['alone'], ['a', ...FURTHER_CONTRACTS]]
        await provision(
          context,
          [...one, ...several].map((name) => contractOf(flavour, name)),
        )
        const [few, many] = await Promise.all([socketsOf(context, flavour, one), socketsOf(context, flavour, several)])
        context.measurements[`${flavour}Sockets`] = few
        // A pool that happens to hold a spare socket must not make a contract's cost negative.
        context.measurements[`${flavour}SocketsPerContract`] = Math.max(0, many - few) / FURTHER_CONTRACTS.length
      }),
  },
]

function titleOf({ kind, name }: Resource): string {
  return `${kind} ${name}`
}

/** It sends first, since some clients connect for sending only then. */
async function socketsOf(context: CaseContext, flavour: Flavour, names: readonly string[]): Promise<number> {
  const worker = new CostWorker(context, { flavour, names })
  await worker.started()
  worker.request('send')
  await until('a command of each contract', () => worker.taken >= names.length)
  return (await worker.readAtRest()).sockets
}
