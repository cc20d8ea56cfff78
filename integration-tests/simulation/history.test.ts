import { expect, test } from 'vitest'
import { History } from './history.js'
import { Scheduler } from './scheduler.js'
import { SimulatedProcess } from './simulated-process.js'

test('the outcomes of overlapping sends of one message are recorded in the order of their calls', () => {
  const scheduler = new Scheduler()
  const history = new History(scheduler.clock)
  const process = new SimulatedProcess('p', false, scheduler, () => 0)
  const first = history.call(process, { id: 'm' })
  const second = history.call(process, { id: 'm' })

  second('rejected')
  first('accepted')

  expect(history.entries.map(({ type }) => type)).toEqual(['sent', 'sent', 'accepted', 'rejected'])
})
