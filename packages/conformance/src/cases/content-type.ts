import type { Transport } from '@waybill/core/internal'
import assert from 'node:assert/strict'
import type { Case } from '../case.js'
import { collectEvents, type CaseContext } from '../context.js'
import { AT_LEAST_ONCE, BY_KEY, itemCommand, itemEvent, type ItemContract } from '../data.js'
import { handleOrSubscribe, sendOrPublish } from '../either-kind.js'
import { observed } from '../observed.js'
import { untilCount } from '../wait.js'

/** It is JSON, so that the bus can decode the body, and it has characters that some headers must escape. */
const CONTENT_TYPE = 'application/vnd.waybill.test+json; charset="utf-8"'

/** What a delivery has been through, by the number of runs before it. */
const STEPS = ['the send', 'a retry', 'a dead letter and its redrive']

/** A bus sends only `application/json`, so this gives each message another type on its way to the adapter. */
function withContentType(transport: Transport): Transport {
  return {
    ...transport,
    async connect(context) {
      const connection = await transport.connect(context)
      return {
        ...connection,
        send: (channel, batch) =>
          connection.send(
            channel,
            batch.map((message) => ({ ...message, contentType: CONTENT_TYPE })),
          ),
      }
    },
  }
}

async function expectContentTypeKept(context: CaseContext, contract: ItemContract): Promise<void> {
  const runs: number[] = []
  const deliveries: { step: string | undefined; contentType: string | undefined }[] = []
  const transport = observed(context.transport, {
    delivering: ({ message }) => deliveries.push({ step: STEPS[runs.length], contentType: message.contentType }),
  })
  const bus = context.bus('worker', { transport: withContentType(transport) })
  const dead = collectEvents(bus, 'dead-lettered')
  // The backoff is long enough to go through a broker's delay queues.
  handleOrSubscribe(bus, contract, { ...AT_LEAST_ONCE, retry: { attempts: 2, delayMs: 1100 } }, (_, { attempt }) => {
    if (runs.push(attempt) <= 2) throw new Error('not yet')
  })
  await bus.start()
  await sendOrPublish(bus, contract, { n: 1 })
  await untilCount('dead letters', dead, 1)
  assert.equal(await bus.deadLetters(contract).redrive(), 1)
  await untilCount('runs', runs, 3)
  assert.deepEqual(runs, [1, 2, 1])
  for (const { step, contentType } of deliveries) {
    assert.equal(contentType, CONTENT_TYPE, `after ${step}, the content type of ${contract.name} is ${contentType}`)
  }
}

export const contentTypeCases: Case[] = [
  {
    id: 'fidelity.content-type',
    name: 'the content type of a command or an event survives a retry, a dead letter and a redrive',
    guarantee: 'fidelity',
    async run(context) {
      await expectContentTypeKept(context, itemCommand({ partitions: 1 }))
      await expectContentTypeKept(context, itemEvent({ partitions: 1 }))
      await expectContentTypeKept(context, itemCommand({ ...BY_KEY, partitions: 1 }, 'test.ordered'))
    },
  },
]
