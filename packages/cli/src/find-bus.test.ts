import { createBus } from '@waybill/core'
import { memory } from '@waybill/memory'
import { expect, it, vi } from 'vitest'
import { findBus, type Close, type Exports } from './find-bus.js'

const LOAD = Symbol.for('waybill.load')
const bus = createBus({ service: 'shop', transport: memory() })

const VALUES = {
  'the bus': () => bus,
  'a promise': () => Promise.resolve(bus),
  'a factory': () => () => bus,
  'an async factory': () => () => Promise.resolve(bus),
  'a factory of { bus }': () => () => Promise.resolve({ bus }),
  'a class that can load it': () => Object.assign(class extends Object {}, { [LOAD]: () => Promise.resolve({ bus }) }),
}

const PLACES: Record<string, (value: unknown) => Exports> = {
  'export default': (value) => ({ default: value }),
  'export const bus': (value) => ({ bus: value }),
  'exports.default': (value) => ({ default: { default: value } }),
  'exports.bus': (value) => ({ default: { bus: value } }),
}

for (const [place, exportsOf] of Object.entries(PLACES)) {
  it.each(Object.entries(VALUES))(`finds %s as ${place}`, async (_, value) => {
    expect((await findBus(exportsOf(value()), vi.fn())).default).toBe(bus)
  })
}

it('calls no other export, nor the default export beside one named bus', async () => {
  const main = vi.fn()
  expect((await findBus({ default: main, main, bus }, vi.fn())).default).toBe(bus)
  expect((await findBus({ default: bus, bus: main }, vi.fn())).default).toBe(bus)
  expect((await findBus({ main, createBus: main }, vi.fn())).default).toBeUndefined()
  expect(main).not.toHaveBeenCalled()
})

it('takes the bus from a container once that is initialised, and closes nothing by itself', async () => {
  const providers = new Map<symbol, unknown>()
  const container = {
    init: () => Promise.resolve().then(() => providers.set(Symbol.for('waybill.bus'), bus)),
    get: (token: symbol) => providers.get(token),
    close: vi.fn(),
  }
  expect((await findBus({ default: () => container }, vi.fn())).default).toBe(bus)
  expect(container.close).not.toHaveBeenCalled()
})

it('hands over what to close, also when the container has no bus', async () => {
  const container = {
    get() {
      throw new Error('no such provider')
    },
    close: vi.fn(),
  }
  const opened: Close[] = []
  await expect(findBus({ default: container }, (close) => opened.push(close))).rejects.toThrow('no such provider')
  for (const close of opened) close()
  expect(container.close.mock.contexts).toEqual([container])
})
