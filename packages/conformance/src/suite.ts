import type { Case } from './case.js'
import { atMostOnceCases } from './cases/at-most-once.js'
import { badInputCases } from './cases/bad-input.js'
import { batchCases } from './cases/batches.js'
import { broadcastCases } from './cases/broadcast.js'
import { capabilityCases } from './cases/capabilities.js'
import { capCases } from './cases/caps.js'
import { channelCases } from './cases/channels.js'
import { commandCases } from './cases/commands.js'
import { contentTypeCases } from './cases/content-type.js'
import { costCases } from './cases/costs/index.js'
import { deadLetterCases } from './cases/dead-letters.js'
import { delayCases } from './cases/delay.js'
import { eventCases } from './cases/events.js'
import { existingCases } from './cases/existing.js'
import { expiryCases } from './cases/expiry.js'
import { batchFaultCases } from './cases/faults/batches.js'
import { channelFaultCases } from './cases/faults/channels.js'
import { crashCases } from './cases/faults/crashes.js'
import { delayFaultCases } from './cases/faults/delays.js'
import { letterFaultCases } from './cases/faults/letters.js'
import { listenerCases } from './cases/faults/listeners.js'
import { machineCases } from './cases/faults/machines.js'
import { networkCases } from './cases/faults/network.js'
import { requestFaultCases } from './cases/faults/requests.js'
import { serverCases } from './cases/faults/servers.js'
import { storeCases } from './cases/faults/stores.js'
import { identityCases } from './cases/identity.js'
import { leaseCases } from './cases/leases.js'
import { orderCases } from './cases/order.js'
import { pacingCases } from './cases/pacing.js'
import { parkedKeyCases } from './cases/parked-keys.js'
import { payloadCases } from './cases/payloads.js'
import { provisioningCases } from './cases/provisioning.js'
import { repairCases } from './cases/repair.js'
import { replayCases } from './cases/replay.js'
import { requestCases } from './cases/requests.js'
import { retryCases } from './cases/retries.js'
import { sendingCases } from './cases/sending.js'
import { statsCases } from './cases/stats.js'
import { stoppingCases } from './cases/stopping.js'
import { topologyCases } from './cases/topology.js'
import { transientCases } from './cases/transient.js'

/** Every case. Later releases add cases and guarantees, and may reword or tighten a case, but keep its id. */
export const suite: readonly Case[] = [
  ...commandCases,
  ...eventCases,
  ...sendingCases,
  ...identityCases,
  ...payloadCases,
  ...contentTypeCases,
  ...orderCases,
  ...channelCases,
  ...retryCases,
  ...deadLetterCases,
  ...badInputCases,
  ...repairCases,
  ...parkedKeyCases,
  ...leaseCases,
  ...atMostOnceCases,
  ...stoppingCases,
  ...topologyCases,
  ...delayCases,
  ...expiryCases,
  ...replayCases,
  ...capCases,
  ...pacingCases,
  ...transientCases,
  ...broadcastCases,
  ...batchCases,
  ...requestCases,
  ...existingCases,
  ...statsCases,
  ...provisioningCases,
  ...crashCases,
  ...networkCases,
  ...serverCases,
  ...machineCases,
  ...delayFaultCases,
  ...listenerCases,
  ...storeCases,
  ...channelFaultCases,
  ...letterFaultCases,
  ...batchFaultCases,
  ...requestFaultCases,
  ...capabilityCases,
  ...costCases,
]
