import type { BatchObservableResult, Meter, ObservableGauge } from '@opentelemetry/api'
import { onAbort } from '../support/async.js'
import { GAUGES, type GaugeName, type Reading } from './readings.js'

/** Reads one bus. It never rejects. */
type Source = () => Promise<readonly Reading[]>

const gaugesByMeter = new WeakMap<Meter, Gauges>()

/** Reads `source` at each collection, until `signal` aborts. */
export function observe(meter: Meter, source: Source, signal: AbortSignal): void {
  const gauges = gaugesByMeter.get(meter) ?? new Gauges(meter)
  gaugesByMeter.set(meter, gauges)
  gauges.add(source, signal)
}

/**
 * The gauges of all buses, which may have series in common. The SDK repeats a series' last value for ever when it is
 * no longer observed, and the API cannot withdraw one. So a series that has lost its figure is set to NaN.
 */
class Gauges {
  private readonly instruments: Readonly<Record<GaugeName, ObservableGauge>>
  private readonly sources = new Set<Source>()
  private readonly reported = new Map<string, Reading>()

  constructor(private readonly meter: Meter) {
    const entries = Object.entries(GAUGES).map(([key, [name, unit, description]]) => [
      key,
      meter.createObservableGauge(name, { unit, description }),
    ])
    this.instruments = Object.fromEntries(entries) as Record<GaugeName, ObservableGauge>
  }

  add(source: Source, signal: AbortSignal): void {
    this.sources.add(source)
    onAbort(signal, () => this.sources.delete(source))
    this.unregister()
    this.meter.addBatchObservableCallback(this.collect, Object.values(this.instruments))
  }

  private readonly collect = async (result: BatchObservableResult): Promise<void> => {
    const asked = await Promise.all([...this.sources].map(async (source) => ({ source, readings: await source() })))
    const current = merged(asked.flatMap(({ source, readings }) => (this.sources.has(source) ? readings : [])))
    for (const [series, reading] of current) this.reported.set(series, reading)
    for (const [series, { gauge, attributes }] of this.reported) {
      result.observe(this.instruments[gauge], current.get(series)?.value ?? NaN, attributes)
    }
    if (this.sources.size > 0) return
    this.reported.clear()
    this.unregister()
  }

  private unregister(): void {
    this.meter.removeBatchObservableCallback(this.collect, Object.values(this.instruments))
  }
}

/** Two buses of one service read the same figures from the broker, so only their own are summed. */
function merged(readings: readonly Reading[]): Map<string, Reading> {
  const bySeries = new Map<string, Reading>()
  for (const reading of readings) {
    const series = reading.gauge + JSON.stringify(reading.attributes)
    const other = bySeries.get(series)?.value ?? 0
    const value =
      reading.gauge === 'held' || reading.gauge === 'requests' ? other + reading.value : Math.max(other, reading.value)
    bySeries.set(series, { ...reading, value })
  }
  return bySeries
}
