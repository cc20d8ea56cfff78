import type { Case } from '../../case.js'
import { STEADY } from '../../faults/config.js'
import { withFaults } from '../../faults/fault-case.js'
import { verify } from '../../faults/verify.js'
import { brokerOnDisk } from '../../own-server.js'

export const fullDiskCases: Case[] = [
  {
    id: 'full-disk.under-load',
    name: 'on a full disk sends fail, and with space and a restart nothing that was confirmed is lost or reordered',
    guarantee: 'full-disk',
    fault: 'broker',
    needs: 'disk',
    run: withFaults({ timing: { sendTimeoutMs: 4000 } }, async (run, context) => {
      const broker = brokerOnDisk(context)
      const failures = (): number => run.counts.of('rejected') + run.counts.of('unknown')
      await Promise.all([run.startWorker(), run.startWorker()])
      run.load.start({ ...STEADY, pauseMs: 600 })
      await run.untilMore(100, 'effect', 'ordered')
      run.record({ type: 'fault', what: 'the disk is full', victim: '*' })
      await broker.disk.fill()
      const before = failures()
      await run.until('sends to fail on the full disk', () => failures() >= before + STEADY.keys)
      await broker.disk.free()
      // A broker that has met a write error may exit, or stay up and store nothing more.
      await broker.kill()
      await broker.restart()
      run.record({ type: 'healed', what: 'the disk has space', victim: '*' })
      await run.untilMore(100, 'accepted', 'ordered')
      await verify(run)
    }),
  },
]
