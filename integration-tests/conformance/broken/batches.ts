import type { Delivery } from '@waybill/core/internal'
import type { Flaw } from './flaw.js'
import { partitionBlocking } from './sound-brokers.js'

export const batchFlaws: readonly Flaw[] = [
  {
    name: 'acknowledges-past-a-failed-item',
    caughtBy: 'batches.failed-item-survives',
    detail: /^of the failed key, the next worker got only 10\b/,
    broken: () => ({
      intake(real) {
        const open: Delivery[] = []
        const ackUpTo = async (last: Delivery): Promise<void> => {
          await Promise.all(open.splice(0, open.indexOf(last) + 1).map((each) => each.ack()))
        }
        return {
          deliver(delivery) {
            open.push(delivery)
            real.deliver({ ...delivery, ack: () => ackUpTo(delivery) })
          },
        }
      },
    }),
  },
  {
    name: 'hides-that-a-key-is-blocked',
    caughtBy: 'batches.size.ordered',
    detail: /^Timed out waiting for 100 items in batches that are full or leave early; there are 0/,
    broken: () => partitionBlocking(false),
    sound: partitionBlocking,
  },
]
