import { misbehaving } from './behaviour.js'
import { capFlaws } from './caps.js'
import { existingFlaws } from './existing.js'
import type { Flaw } from './flaw.js'
import { broadcastFlaws, transientFlaws } from './fleeting.js'
import { lying } from './lies.js'
import { provisioningFlaws, redriveFlaws, statsFlaws } from './operating.js'
import { replayFlaws } from './replay.js'
import { delayFlaws, expiryFlaws, pacingFlaws } from './time.js'

export const flaws: readonly Flaw[] = [
  ...misbehaving,
  ...lying,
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
]
