import { setTimeout as delay } from 'node:timers/promises'
import type { Case } from '../../case.js'
import { until } from '../../wait.js'
import { onBothFlavours } from './both-flavours.js'
import { CostWorker } from './cost-worker.js'
import { provision } from './defaults.js'
import { contractOf } from './protocol.js'

/** A whole minute, since a shorter window would miscount long polls of 20 seconds and checks that are rarer still. */
const WINDOW_MS = 60_000

export const idleRequestCases: readonly Case[] = [
  {
    id: 'idle-requests.worker',
    name: "a worker's writes to the broker are counted for an idle minute, after which it still handles a command",
    guarantee: 'idle-requests',
    fault: 'process',
    run: (context) =>
      onBothFlavours(async (flavour) => {
        const Work = contractOf(flavour)
        await provision(context, [Work])
        const worker = new CostWorker(context, { flavour, names: ['work'] })
        await worker.started()
        const first = await worker.readAtRest()
        await delay(WINDOW_MS)
        const last = await worker.read()
        const minutes = (last.atMs - first.atMs) / 60_000
        context.measurements[`${flavour}WritesPerMinute`] = Math.round((last.writes - first.writes) / minutes)
        worker.request('send')
        await until(`the idle worker to handle an ${flavour} command`, () => worker.taken > 0)
      }),
  },
]
