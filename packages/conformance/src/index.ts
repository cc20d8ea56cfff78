export type { Case, CaseResult } from './case.js'
export { runCase, type RunOptions } from './run.js'
export { suite } from './suite.js'
export type { Adapter, DisposableBroker, DisposableCluster, Target } from './target.js'
