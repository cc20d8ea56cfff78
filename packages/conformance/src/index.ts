export type { Case, CaseResult } from './case.js'
export { defineConformance, type DefineOptions, type DefineTest } from './define.js'
export { runCase, type RunOptions } from './run.js'
export { suite } from './suite.js'
export type {
  Adapter,
  BrokerOnDisk,
  ClusterOnDisks,
  DisposableBroker,
  DisposableCluster,
  PartitionableCluster,
  PowerCut,
  Target,
} from './target.js'
export { writeReports } from './report/files.js'
export type { BrokerReport, Report } from './report/report.js'
export { runSuite, type SuiteOptions } from './run-suite.js'
