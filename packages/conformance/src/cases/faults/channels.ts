import type { Case } from '../../case.js'
import { STEADY } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import { verify } from '../../faults/verify.js'

export const channelFaultCases: Case[] = [
  {
    id: 'channels.worker-killed',
    name: "a worker that is killed loses none of a channel's messages, and its types keep their one order",
    guarantee: 'channels',
    fault: 'process',
    run: withFaults({ channels: true }, async (run) => {
      const victim = await run.startWorker()
      run.load.start(STEADY)
      await run.untilProgress()
      const id = await run.hitFailpoint(victim, { at: 'before the effect', flavour: 'ordered', action: 'SIGKILL' })
      await Promise.all([run.startWorker(), run.startWorker()])
      await run.until(`${id} to come again`, () => run.counts.of('effect', id) > 0)
      await verify(run)
    }),
  },
]
