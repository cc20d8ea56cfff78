import type { Resource } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import type { Case } from '../../case.js'
import { NO_LIMIT } from '../../measurements.js'
import { provision } from './defaults.js'
import { contractOf, FLAVOURS } from './protocol.js'

export const retentionCases: readonly Case[] = [
  {
    id: 'retention.defaults',
    name: "by the broker's own configuration, an unhandled command and a dead letter last at least the default retentionMs",
    guarantee: 'retention',
    cannotOccur({ probe }) {
      if (probe.inProcess) return 'messages last as long as the process'
      return probe.readBack ? undefined : "the adapter's probe cannot read the broker's configuration"
    },
    async run(context) {
      const contracts = FLAVOURS.map((flavour) => contractOf(flavour))
      await provision(context, contracts)
      const promisedMs = Math.max(...contracts.map(({ retentionMs }) => retentionMs))

      const shortestOf = async (role: Resource['role']): Promise<number> => {
        const resources = context.created.filter((resource) => resource.role === role)
        assert.ok(resources.length > 0, `The worker created no resource with the role ${role}`)
        let shortest = Infinity
        for (const resource of resources) {
          const { retentionMs = NaN } = (await context.probe.readBack?.(resource)) ?? {}
          const problem = `The ${resource.kind} ${resource.name} keeps a message for ${retentionMs} ms, not ${promisedMs} ms`
          assert.ok(retentionMs >= promisedMs, problem)
          shortest = Math.min(shortest, retentionMs)
        }
        return shortest === Infinity ? NO_LIMIT : shortest
      }
      context.measurements.commandRetentionMs = await shortestOf('source')
      context.measurements.deadLetterRetentionMs = await shortestOf('dead-letters')
    },
  },
]
