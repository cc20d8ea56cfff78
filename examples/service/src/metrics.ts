import { metrics } from '@opentelemetry/api'
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus'
import { MeterProvider } from '@opentelemetry/sdk-metrics'

export const prometheus = new PrometheusExporter({ preventServerStart: true })

// Waybill records its metrics if a provider is registered before `bus.start()`.
metrics.setGlobalMeterProvider(new MeterProvider({ readers: [prometheus] }))
