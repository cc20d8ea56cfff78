import type { Case } from '../../case.js'
import { clockCases } from './clocks.js'
import { fullDiskCases } from './full-disk.js'
import { partitionCases } from './partition.js'
import { powerCutCases } from './power-cuts.js'

/** Faults of the machines under brokers and workers. */
export const machineCases: Case[] = [...powerCutCases, ...partitionCases, ...fullDiskCases, ...clockCases]
