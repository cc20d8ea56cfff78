import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { setTimeout as delay } from 'node:timers/promises'
import { promisify } from 'node:util'
import type { Case } from '../case.js'
import { collectEvents } from '../context.js'
import { AT_LEAST_ONCE, FLAVOURS, itemCommand, range, sorted } from '../data.js'
import { nodeArguments } from '../programs.js'
import { gate, quiet, until, untilCount } from '../wait.js'

export const stoppingCases: Case[] = [
  ...FLAVOURS.flatMap(([flavour, options]): Case[] => [
    {
      id: `draining.finishes-handler.${flavour}`,
      name: `stop() lets a running handler finish and send, starts no other, and gives back the rest at once (${flavour})`,
      guarantee: 'draining',
      async run(context) {
        const Work = itemCommand(options)
        const runs: number[] = []
        const stopping = gate()
        const first = context.bus()
        first.handle(Work, { ...AT_LEAST_ONCE, concurrency: 1 }, async ({ n }, ctx) => {
          runs.push(n)
          await stopping.opened
          await delay(2000)
          await ctx.send(Work, { n: 10 })
        })
        await first.start()
        await Promise.all(range(0, 10).map((n) => first.send(Work, { n })))
        await untilCount('running handlers', runs, 1)
        stopping.open()
        await first.stop({ timeoutMs: 20_000 })
        assert.deepEqual([runs.length, first.health().status], [1, 'stopped'])
        const attempts = new Set<number>()
        const second = context.bus()
        second.handle(Work, AT_LEAST_ONCE, ({ n }, { attempt }) => {
          attempts.add(attempt)
          runs.push(n)
        })
        await second.start()
        await untilCount('runs', runs, 11)
        await quiet()
        assert.deepEqual(Work.orderBy ? runs : sorted(runs), range(0, 11))
        assert.deepEqual([...attempts], [1], 'a stop uses no attempt')
      },
    },
    {
      id: `draining.deadline.${flavour}`,
      name: `stop() returns at its deadline though a handler never settles, and another worker gets the message (${flavour})`,
      guarantee: 'draining',
      async run(context) {
        const Work = itemCommand(options)
        const signals: AbortSignal[] = []
        const first = context.bus()
        first.handle(Work, AT_LEAST_ONCE, (_, { signal }) => signals.push(signal) && gate().opened)
        await first.start()
        await first.send(Work, { n: 1 })
        await untilCount('running handlers', signals, 1)
        const stopped = first.stop({ timeoutMs: 3000 }).then(() => 'stopped')
        assert.equal(await Promise.race([stopped, delay(8000, 'still stopping', { ref: false })]), 'stopped')
        assert.ok(signals[0]?.aborted)
        const seen: number[] = []
        const second = context.bus()
        second.handle(Work, AT_LEAST_ONCE, ({ n }) => seen.push(n))
        await second.start()
        await untilCount('redeliveries', seen, 1)
        assert.deepEqual(seen, [1])
      },
    },
    {
      id: `acknowledgement.unfinished-message.${flavour}`,
      name: `an unfinished message comes again though later ones are done (${flavour})`,
      guarantee: 'acknowledgement',
      async run(context) {
        const Work = itemCommand({ ...options, partitions: 1 })
        const { capabilities } = context.transport
        const others = Work.orderBy && capabilities.stuckKeyBlocks === 'partition' ? [] : range(10, 15)
        const started: number[] = []
        const first = context.bus()
        const acknowledged = collectEvents(first, 'acknowledged')
        first.handle(Work, AT_LEAST_ONCE, ({ n }) => started.push(n) && n === 0 && gate().opened)
        await first.start()
        await first.send(Work, { n: 0 })
        await untilCount('running handlers', started, 1)
        if (Work.orderBy) await first.send(Work, { n: 1 })
        for (const n of others) await first.send(Work, { n, key: `k${n}` })
        await untilCount('acknowledgements', acknowledged, others.length)
        await first.stop({ timeoutMs: 3000 })
        const seen: number[] = []
        const second = context.bus()
        second.handle(Work, AT_LEAST_ONCE, ({ n }) => seen.push(n))
        await second.start()
        await until('the unfinished message', () => seen.includes(0))
        if (Work.orderBy) await until('the message behind it', () => seen.includes(1))
        await quiet()
        assert.equal(
          seen.find((n) => n < 10),
          0,
          'the unfinished message keeps its place in its key',
        )
        assert.deepEqual(seen, Work.orderBy ? [0, 1] : [0], 'what was acknowledged does not come again')
      },
    },
  ]),
  {
    id: 'draining.stores-sends',
    name: 'stop() stores the sends that are under way, and refuses later ones',
    guarantee: 'draining',
    async run(context) {
      const Work = itemCommand()
      const sender = await context.sender()
      const sends = range(0, 50).map((n) => sender.send(Work, { n }))
      await Promise.all([sender.stop({ timeoutMs: 20_000 }), ...sends])
      await assert.rejects(sender.send(Work, { n: 99 }), { code: 'STOPPED', outcome: 'rejected' })
      const seen: number[] = []
      const bus = context.bus()
      bus.handle(Work, AT_LEAST_ONCE, ({ n }) => seen.push(n))
      await bus.start()
      await untilCount('commands', seen, 50)
      assert.deepEqual(sorted(seen), range(0, 50))
    },
  },
  {
    id: 'draining.process-exits',
    name: 'a process that consumed an empty channel and stopped has printed nothing, holds nothing and exits by itself',
    guarantee: 'draining',
    async run(context) {
      const bus = context.bus()
      bus.handle(itemCommand(), AT_LEAST_ONCE, () => undefined)
      await bus.start()
      await bus.stop()
      const env = {
        ...process.env,
        // The AWS SDK's notice about Node 20 is not the transport's doing.
        AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
        WAYBILL_PROCESS_CONFIG: JSON.stringify({ address: context.environment.address, namespace: context.namespace }),
      }
      const output = await promisify(execFile)(process.execPath, nodeArguments('idle-process'), {
        env,
        timeout: 60_000,
      })
      assert.equal(output.stdout, 'holds []\n')
      assert.ok(output.stderr === '', `The process stopped cleanly, but it printed: ${output.stderr}`)
    },
  },
]
