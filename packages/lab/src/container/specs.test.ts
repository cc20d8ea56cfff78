import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { serverNames } from '../catalog.js'
import { containerSpec } from './specs.js'

test("docker-compose.yml has the lab's versions and settings, and publishes only on the loopback address", () => {
  const services = serverNames.map((name) => {
    const { port, ...service } = containerSpec(name, 9092)
    return [name, { ...service, ports: [`127.0.0.1:${port}:${port}`] }] as const
  })
  const compose: unknown = parse(readFileSync(new URL('../../../../docker-compose.yml', import.meta.url), 'utf8'))

  expect(compose).toEqual({ name: 'waybill', services: Object.fromEntries(services) })
})
