import type { BrokerUrl, Probe } from '@waybill/core/transport'
import { brokerNamed } from './broker.js'
import { later } from './later.js'
import { settingsFromUrl } from './options.js'

export function createProbe(url: BrokerUrl): Probe {
  const broker = brokerNamed(settingsFromUrl(url).name)
  return {
    inProcess: true,
    notes: { stored: 'Until the process ends' },
    textOnly: false,
    maxRawBytes: 1024 * 1024,
    sendRaw: (channel, body) =>
      later(() => {
        for (const queue of broker.routes(channel)) queue.push({ headers: {}, body })
      }),
  }
}
