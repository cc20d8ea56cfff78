import type { Guarantee } from '../guarantees.js'
import { LEFT_OUT, REPORT_VERSION, type BrokerReport, type Recorded, type Report } from './report.js'

export function result(guarantee: Guarantee, status: Recorded['status'], rest: Partial<Recorded> = {}): Recorded {
  return {
    id: `${guarantee}.case`,
    name: `${guarantee} case`,
    guarantee,
    status,
    durationMs: 1,
    measurements: {},
    ...rest,
  }
}

export function leftOut(guarantee: Guarantee, rest: Partial<Recorded> = {}): Recorded {
  return result(guarantee, 'not-run', { detail: LEFT_OUT, ...rest })
}

export const CAPABILITIES: BrokerReport['capabilities'] = {
  maxBodyBytes: { command: 1024, event: 1024 },
  maxLeaseMs: null,
  maxRetentionMs: null,
  stuckKeyBlocks: 'key',
}

export function broker(results: Recorded[], rest: Partial<BrokerReport> = {}): BrokerReport {
  return {
    id: 'one',
    name: 'One',
    serverVersion: '1.0',
    emulator: false,
    inProcess: false,
    capabilities: CAPABILITIES,
    native: [],
    notes: {},
    setup: { date: '2026-01-01T00:00:00.000Z', seed: 1, node: '20.19.0', machine: 'a machine' },
    results,
    findings: [],
    ...rest,
  }
}

export function report(...brokers: BrokerReport[]): Report {
  return { version: REPORT_VERSION, brokers }
}
