import { context, metrics, propagation, trace } from '@opentelemetry/api'
import { PrometheusExporter } from '@opentelemetry/exporter-prometheus'
import { MeterProvider } from '@opentelemetry/sdk-metrics'
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node'
import type { ReadableSpan, SpanProcessor } from '@opentelemetry/sdk-trace-node'
import { freePort } from '@waybill/lab'
import { onTestFinished } from 'vitest'
import { until } from '../support/wait.js'

export interface Spans {
  /** The spans that have ended, in that order. */
  all(): ReadableSpan[]
  /** Waits until `count` spans of this name have ended. */
  named(name: string, count?: number): Promise<[ReadableSpan, ...ReadableSpan[]]>
  /** The names of the span's ancestors and its own, from the root down. */
  pathOf(span: ReadableSpan): string[]
}

/** Registers the tracing SDK for this test. */
export function tracing(...processors: SpanProcessor[]): Spans {
  const exporter = new InMemorySpanExporter()
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter), ...processors] }).register()
  onTestFinished(() => {
    for (const api of [trace, context, propagation]) api.disable()
  })
  const all = (): ReadableSpan[] => exporter.getFinishedSpans()
  const pathOf = (span: ReadableSpan): string[] => {
    const parent = all().find((each) => each.spanContext().spanId === span.parentSpanContext?.spanId)
    return [...(parent ? pathOf(parent) : []), span.name]
  }
  return {
    all,
    pathOf,
    async named(name, count = 1) {
      const found = (): ReadableSpan[] => all().filter((span) => span.name === name)
      await until(`${count} spans "${name}"`, () => found().length >= count)
      return found() as [ReadableSpan, ...ReadableSpan[]]
    },
  }
}

/** Runs `work` in a span of the application's own. */
export function inSpan<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  return trace.getTracer('application').startActiveSpan(name, async (span) => {
    try {
      return await work()
    } finally {
      span.end()
    }
  })
}

export interface Sample {
  readonly name: string
  readonly labels: Readonly<Record<string, string>>
  readonly value: number
}

export interface Scrape {
  readonly samples: readonly Sample[]
  /** The values of the series of this name that have these labels. */
  readonly of: (name: string, labels?: Readonly<Record<string, string>>) => number[]
}

/** Registers the metrics SDK for this test, with its Prometheus exporter on loopback. Returns a function that scrapes the exporter. */
export async function measuring(): Promise<() => Promise<Scrape>> {
  const port = await freePort()
  const exporter = new PrometheusExporter({ host: '127.0.0.1', port, preventServerStart: true })
  const provider = new MeterProvider({ readers: [exporter] })
  await exporter.startServer()
  metrics.setGlobalMeterProvider(provider)
  onTestFinished(() => {
    metrics.disable()
    return provider.shutdown()
  })
  return async () => {
    const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()
    const samples = [...text.matchAll(/^(\w+)\{(.*)\} (\S+)$/gm)].map(([, name = '', labels = '', value]) => ({
      name,
      labels: Object.fromEntries(
        [...labels.matchAll(/(\w+)="([^"]*)"/g)].map(([, key = '', text = '']) => [key, text]),
      ),
      value: Number(value),
    }))
    const of: Scrape['of'] = (name, labels = {}) =>
      samples
        .filter((each) => each.name === name && Object.entries(labels).every(([key, is]) => each.labels[key] === is))
        .map(({ value }) => value)
    return { samples, of }
  }
}
