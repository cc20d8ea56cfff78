import { systemClock, type BrokerUrl, type Probe } from 'waybill/transport'
import { later } from './later.js'
import { settingsFromUrl } from './options.js'

export function createProbe(url: BrokerUrl): Probe {
  const { broker } = settingsFromUrl(url)
  return {
    inProcess: true,
    notes: { stored: 'Until the process ends', replay: 'The newest 100,000 events or 64 MiB' },
    textOnly: false,
    maxRawBytes: 1024 * 1024,
    sendRaw: (channel, body) =>
      later(() => {
        const [result] = broker.send(channel, [{ headers: {}, body }], systemClock.now())
        if (result !== undefined && 'cause' in result) throw result.cause
      }),
  }
}
