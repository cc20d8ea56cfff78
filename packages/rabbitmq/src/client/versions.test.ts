import { expect, test } from 'vitest'
import { checkVersion } from './versions.js'

test.each(['3.13.7', '4.0.9', '4.1.0'])('RabbitMQ %s is refused', (version) => {
  expect(() => checkVersion(version)).toThrow('refuses any before 4.1.1. Use 4.1.3 or newer')
})

test.each(['4.1.1', '4.1.10', '4.2.5', '4.10.0', '5.0.0-beta.1', '10.0.0'])('RabbitMQ %s is taken', (version) => {
  expect(() => checkVersion(version)).not.toThrow()
})
