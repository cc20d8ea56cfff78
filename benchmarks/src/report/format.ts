import type { Metric, Sample } from '../trial/trial.js'

export const UNITS: Record<Metric, string> = {
  rate: '/s',
  sendingRate: '/s',
  redriveRate: '/s',
  resumeRate: '/s',
  cpuUs: ' µs',
  p50Ms: ' ms',
  p99Ms: ' ms',
  parkedP50Ms: ' ms',
  parkedP99Ms: ' ms',
  resumeP50Ms: ' ms',
  resumeP99Ms: ' ms',
  batchSize: '',
  late1sMs: ' ms',
  late3sMs: ' ms',
  late10sMs: ' ms',
  peakMb: ' MB',
  listMb: ' MB',
  redriveMb: ' MB',
  liveMb: ' MB',
  growthMb: ' MB',
  allocatedKb: ' kB',
  calls: '',
  corePercent: '%',
  sockets: '',
  requestsPerMinute: '/min',
  queriesPerSecond: '/s',
  stopMs: ' ms',
  lost: '',
  duplicates: '',
}

const THREE_DIGITS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 })
const TWO_DECIMALS = new Intl.NumberFormat('en-US', { minimumFractionDigits: 2, maximumFractionDigits: 2 })

/** No more digits than a benchmark can tell. */
export function figure(value: number): string {
  return (Math.abs(value) < 10 && value !== 0 ? TWO_DECIMALS : THREE_DIGITS).format(value)
}

export function describeSample(sample: Sample): string {
  return Object.entries(sample)
    .filter(([, value]) => value !== 0)
    .map(([metric, value]) => `${metric} ${figure(value)}`)
    .join(', ')
}
