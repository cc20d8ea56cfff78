import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { need } from '../support/servers.js'

const servers = await need('nats')

test.runIf(servers)(
  'the benchmark runs Waybill, the bare client, a peer, the command and the telemetry SDKs to the end, and prints their rows',
  async () => {
    const chosen = '--brokers nats,memory --scenarios throughput,dead-letters,telemetry'
    const options = `--lab --build smoke ${chosen} --rounds 1 --scale 0.02`.split(' ')
    const { stdout } = await promisify(execFile)(process.execPath, [
      '--import',
      'tsx',
      'benchmarks/src/main.ts',
      ...options,
    ])
    expect(stdout.match(/^\| JetStream .* \d[\d,.]*\/s +\| \d[\d,.]*\/s +\| \d[\d.]*×/gm)).toHaveLength(3)
    expect(stdout.match(/^\| JetStream \| `dlq .* [1-9][\d.]* MB +\| [1-9][\d.]* MB /gm)).toHaveLength(3)
    expect(stdout).toMatch(/No SDK: calls into OpenTelemetry[ |]+0 /)
    expect(stdout.match(/(Tracing|Metrics): calls into OpenTelemetry[ |]+[1-9]/g)).toHaveLength(2)
  },
)
