import { waybill } from '../contestants/index.js'
import { callsInto } from '../trial/calls.js'
import { messageCostOf } from '../trial/message-cost.js'
import { ArrivalCounter } from '../trial/arrival-counter.js'
import { differenceFrom, type Measure, type Row, type Scenario } from './scenario.js'

/** Every span is sampled and recorded, and none is exported. */
async function registerTracing(): Promise<void> {
  const { AlwaysOnSampler, NodeTracerProvider } = await import('@opentelemetry/sdk-trace-node')
  new NodeTracerProvider({ sampler: new AlwaysOnSampler() }).register()
}

/** Without a reader the SDK would aggregate nothing. This reader is never scraped. */
async function registerMetrics(): Promise<void> {
  const { metrics } = await import('@opentelemetry/api')
  const { PrometheusExporter } = await import('@opentelemetry/exporter-prometheus')
  const { MeterProvider } = await import('@opentelemetry/sdk-metrics')
  const readers = [new PrometheusExporter({ preventServerStart: true })]
  metrics.setGlobalMeterProvider(new MeterProvider({ readers }))
}

function measure(registerSdk?: () => Promise<void>): Measure {
  return async (trial) => {
    await registerSdk?.()
    const counter = new ArrivalCounter(trial)
    const [cost, perMessage] = await messageCostOf(trial, counter, await waybill(trial, counter.record, {}))
    return { ...cost, calls: await perMessage((work) => callsInto('/@opentelemetry/', work)) }
  }
}

function rowsOf(of: string, title: string): Row[] {
  const against = differenceFrom('waybill')
  return [
    { id: `${of}-cpu`, title: `${title}: CPU time, against no SDK`, metric: 'cpuUs', of, against },
    { id: `${of}-allocated`, title: `${title}: allocated, against no SDK`, metric: 'allocatedKb', of, against },
    { id: `${of}-calls`, title: `${title}: calls into OpenTelemetry`, metric: 'calls', of },
  ]
}

export const telemetry: Scenario = {
  name: 'telemetry',
  title: 'Telemetry',
  rounds: 5,
  published: true,
  inMemory: true,
  contestants: { waybill: measure(), tracing: measure(registerTracing), metrics: measure(registerMetrics) },
  rows: () => [
    { id: 'calls', title: 'No SDK: calls into OpenTelemetry', metric: 'calls', of: 'waybill', target: { atMost: 0 } },
    ...rowsOf('tracing', 'Tracing'),
    ...rowsOf('metrics', 'Metrics'),
  ],
}
