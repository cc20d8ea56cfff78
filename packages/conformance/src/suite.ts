import type { Case } from './case.js'
import { atMostOnceCases } from './cases/at-most-once.js'
import { badInputCases } from './cases/bad-input.js'
import { capabilityCases } from './cases/capabilities.js'
import { commandCases } from './cases/commands.js'
import { deadLetterCases } from './cases/dead-letters.js'
import { eventCases } from './cases/events.js'
import { crashCases } from './cases/faults/crashes.js'
import { networkCases } from './cases/faults/network.js'
import { serverCases } from './cases/faults/servers.js'
import { leaseCases } from './cases/leases.js'
import { orderCases } from './cases/order.js'
import { retryCases } from './cases/retries.js'
import { sendingCases } from './cases/sending.js'
import { stoppingCases } from './cases/stopping.js'
import { topologyCases } from './cases/topology.js'

/** Every case. */
export const suite: readonly Case[] = [
  ...commandCases,
  ...eventCases,
  ...sendingCases,
  ...orderCases,
  ...retryCases,
  ...deadLetterCases,
  ...badInputCases,
  ...leaseCases,
  ...atMostOnceCases,
  ...stoppingCases,
  ...topologyCases,
  ...crashCases,
  ...networkCases,
  ...serverCases,
  ...capabilityCases,
]
