import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { brokerNames, loopback } from './settings.js'
import { imageOf, serverSpec } from './specs.js'

const file = readFileSync(new URL('../../../docker-compose.yml', import.meta.url), 'utf8')
const { services } = parse(file) as { services: Record<string, object> }
const names = [...brokerNames, 'postgres', 'redis'] as const

test('docker-compose.yml has each shared server and no other', () => {
  expect(Object.keys(services)).toEqual(names)
})

test.each(names)('it gives %s the tested version and settings, a health check, and only a loopback port', (name) => {
  // The health check of NATS needs the tools of its Alpine image.
  const wanted = imageOf(name) + (name === 'nats' ? '-alpine' : '')
  const { image, hostname, command, environment, port } = serverSpec(name, { host: loopback, port: 9092 }, wanted)
  expect(services[name]).toEqual({
    ...{ image, hostname, command, environment },
    ports: [`127.0.0.1:${port?.inside}:${port?.inside}`],
    healthcheck: expect.objectContaining({ test: expect.any(Array) as unknown }) as unknown,
  })
})
