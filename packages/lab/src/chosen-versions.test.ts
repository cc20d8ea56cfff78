import { expect, test } from 'vitest'
import { motoRelease, withChosenVersions } from './chosen-versions.js'

const pinned = { kafka: '4.4.0', nats: '2.14.8', sqs: '2.8.0', pgbouncer: 'system' }

test.each([undefined, '', ' '])('%j leaves the pinned versions', (choice) => {
  expect(withChosenVersions(pinned, choice)).toEqual(pinned)
})

test('only the named servers change', () => {
  const chosen = withChosenVersions(pinned, 'nats=2.15.0-RC.1, sqs=moto-5.2.7')
  expect(chosen).toEqual({ ...pinned, nats: '2.15.0-RC.1', sqs: 'moto-5.2.7' })
  expect([motoRelease(chosen.sqs), motoRelease(pinned.sqs)]).toEqual(['5.2.7', undefined])
})

test.each(['kafka', 'kafka=', 'kafak=3.9.1', 'kafka=../3', 'kafka=moto-5.2.7', 'sqs=moto-', 'pgbouncer=1.2'])(
  '%s is refused, so that a run is never taken for one on another version',
  (choice) => {
    expect(() => withChosenVersions(pinned, choice)).toThrow(`WAYBILL_LAB_VERSIONS has "${choice}"`)
  },
)
