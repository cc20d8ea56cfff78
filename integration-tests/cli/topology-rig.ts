import { waybill } from '@waybill/cli/fixture'
import pg from 'pg'
import { expect, onTestFinished } from 'vitest'
import type { Bus, Contract, Transport } from 'waybill'
import { channelOf, crashLogOf, planOf, subscriptionOf, type Resource, type Topology } from '@waybill/core/internal'
import type { Report } from '../../packages/cli/src/topology/report.js'
import { withTopology } from '../support/connection.js'
import { uniqueName } from '../support/fixture.js'

/** Runs `waybill topology ACTION --json` on this bus. */
export async function topology(bus: Bus, action: string, env = {}): Promise<Report & { code: number }> {
  const { code, stdout, stderr } = await waybill(['topology', action, '--json'], { app: { default: bus }, env })
  expect(code, stderr).not.toBe(2)
  return { code, ...(JSON.parse(stdout) as Report) }
}

/** A namespace on a shared broker, whose resources for the contracts given to `uses` are deleted when the test ends. */
export class BrokerNamespace {
  readonly namespace = uniqueName()
  private readonly contracts: Contract[] = []

  constructor(
    readonly transport: Transport,
    private readonly groups: readonly string[],
  ) {
    onTestFinished(() => this.delete(() => true))
  }

  uses<Used extends Contract>(contract: Used): Used {
    this.contracts.push(contract)
    return contract
  }

  /** Deletes resources as an administrator would with the broker's own tools, from the end of the plan. */
  delete(chosen: (resource: Resource) => boolean): Promise<void> {
    return withTopology(this.transport, async (broker) => {
      const all = new Map(this.resourcesOn(broker).map((each) => [`${each.kind} ${each.name}`, each]))
      for (const resource of [...all.values()].filter(chosen).toReversed()) await broker.destroy(resource)
    })
  }

  private resourcesOn(broker: Topology): Resource[] {
    return this.contracts.flatMap((contract) => [
      ...broker.planChannel(channelOf(contract, this.namespace)),
      ...this.groups.flatMap((group) => {
        const subscription = subscriptionOf(contract, this.namespace, group)
        const crashLog = planOf(broker, crashLogOf(subscription)).filter(({ role }) => role === 'dead-letters')
        return [...broker.planSubscription(subscription), ...crashLog]
      }),
    ])
  }
}

/** A pool, whose `schema` is dropped when the test ends. */
export function poolFor(url: string, schema: string): pg.Pool {
  const pool = new pg.Pool({ connectionString: url })
  onTestFinished(async () => {
    await pool.query(`drop schema if exists ${schema} cascade`)
    await pool.end()
  })
  return pool
}
