import fc from 'fast-check'
import { afterEach, expect, it, vi } from 'vitest'
import { systemClock } from './clock.js'
import { Deadlines } from './deadlines.js'
import type { ListNode } from './linked-list.js'

afterEach(() => void vi.useRealTimers())

it('expires each item that was not deleted at its own time, on one timer, whatever the wall clock does', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] })
  const steps = fc.array(fc.tuple(fc.constantFrom('add', 'delete', 'pass', 'jump'), fc.nat(60)), { size: 'medium' })
  fc.assert(
    fc.property(steps, (script) => {
      const seats = new Map<number, ListNode>()
      const due = new Map<number, number>()
      const deadlines = new Deadlines<number>(systemClock, 100, (item) => {
        expect(performance.now()).toBe(due.get(item))
        due.delete(item)
      })
      for (const [item, [action, amount]] of script.entries()) {
        if (action === 'add') {
          seats.set(item, deadlines.add(item))
          due.set(item, performance.now() + 100)
        } else if (action === 'delete') {
          seats.get(amount)?.remove()
          due.delete(amount)
        } else if (action === 'pass') vi.advanceTimersByTime(amount)
        else vi.setSystemTime(amount * 1e9)
        expect(vi.getTimerCount()).toBeLessThanOrEqual(1)
        expect(Math.min(...due.values())).toBeGreaterThan(performance.now())
      }
      expect(deadlines.clear()).toEqual([...due.keys()])
      expect(vi.getTimerCount()).toBe(0)
    }),
    { seed: 1 },
  )
})
