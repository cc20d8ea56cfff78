import { batchFlaws } from './batches.js'
import { behaviourFlaws } from './behaviour.js'
import { capabilityFlaws } from './capabilities.js'
import { capFlaws } from './caps.js'
import { channelFlaws } from './channels.js'
import { costFlaws } from './costs.js'
import { existingFlaws } from './existing.js'
import type { Flaw } from './flaw.js'
import { parkingFlaws, repairFlaws } from './letters.js'
import { provisioningFlaws, redriveFlaws, statsFlaws } from './operating.js'
import { replayFlaws } from './replay.js'
import { requestFlaws } from './requests.js'
import { delayFlaws, expiryFlaws, pacingFlaws } from './time.js'
import { broadcastFlaws, transientFlaws } from './transient-and-broadcast.js'

export const flaws: readonly Flaw[] = [
  ...behaviourFlaws,
  ...capabilityFlaws,
  ...delayFlaws,
  ...expiryFlaws,
  ...pacingFlaws,
  ...replayFlaws,
  ...capFlaws,
  ...transientFlaws,
  ...broadcastFlaws,
  ...existingFlaws,
  ...statsFlaws,
  ...provisioningFlaws,
  ...redriveFlaws,
  ...channelFlaws,
  ...repairFlaws,
  ...parkingFlaws,
  ...batchFlaws,
  ...requestFlaws,
  ...costFlaws,
]
