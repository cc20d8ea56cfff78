import {
  Batcher,
  deferred,
  lifetime,
  loadTls,
  repeat,
  retry,
  sleep,
  splitHost,
  unlessAborted,
  within,
  type ConnectionContext,
} from 'waybill/transport'
import { KafkaClient, type ClientConfig, type ClientRuntime } from './client/index.js'
import { isTlsRefusal } from './errors.js'
import { COPY_ALLOWANCE_BYTES, DEFAULT_PORT } from './limits.js'
import type { Settings } from './options.js'

/** What all parts of one connection share. */
export interface KafkaContext extends ConnectionContext {
  readonly settings: Settings
  readonly client: KafkaClient
}

export function createContext(settings: Settings, context: ConnectionContext): KafkaContext {
  const client = new KafkaClient(clientConfigOf(settings, context.service), runtimeOf(context))
  return { ...context, settings, client }
}

export function clientConfigOf(settings: Settings, service: string): ClientConfig {
  const { username, password, saslMechanism = 'plain', clientOptions = {} } = settings
  const sasl = username === undefined ? clientOptions.sasl : { mechanism: saslMechanism, username, password }
  return {
    seeds: settings.hosts.map((host) => splitHost(host, DEFAULT_PORT)),
    clientId: clientOptions.clientId ?? service.replace(/[^\w.-]+/g, '-'),
    loadTls: () => loadTls(settings.tls),
    isTlsRefusal: (error) => isTlsRefusal(error, settings),
    sasl: sasl as ClientConfig['sasl'],
    socketFactory: clientOptions.socketFactory as ClientConfig['socketFactory'],
    connectTimeoutMs: settings.connectTimeoutMs,
    requestTimeoutMs: settings.requestTimeoutMs,
    sessionTimeoutMs: settings.leaseMs,
    deliveryTimeoutMs: settings.sendTimeoutMs,
    maxDecompressedBytes: settings.maxDecompressedBytes + COPY_ALLOWANCE_BYTES,
  }
}

function runtimeOf({ clock, logger, signal, report }: ConnectionContext): ClientRuntime {
  return {
    clock,
    logger,
    signal,
    report,
    deferred,
    lifetime,
    unlessAborted,
    sleep: (ms, signal) => sleep(clock, ms, signal),
    within: (work, ms, signal) => within(work, ms, { clock, signal }),
    retry: (work, policy) => retry(work, { ...policy, clock, signal }),
    repeat: (step, signal, report) => repeat(step, { clock, signal, report }),
    batchPerTick(flush) {
      const batcher = new Batcher(flush, {})
      return (item) => void batcher.add(item)
    },
  }
}
