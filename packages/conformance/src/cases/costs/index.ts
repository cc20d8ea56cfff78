import type { Case } from '../../case.js'
import { crashDuplicateCases } from './crash-duplicates.js'
import { footprintCases } from './footprint.js'
import { hotKeyCases } from './hot-key.js'
import { idleRequestCases } from './idle-requests.js'
import { recoveryCases } from './recovery.js'
import { retentionCases } from './retention.js'

/** The cases that measure what a team pays and risks. The longest comes first, so that the others run beside it. */
export const costCases: readonly Case[] = [
  ...idleRequestCases,
  ...recoveryCases,
  ...footprintCases,
  ...retentionCases,
  ...hotKeyCases,
  ...crashDuplicateCases,
]
