import { expect, it } from 'vitest'
import { command, createBus, PermanentError, transportFromUrl, type Stats } from 'waybill'
import { z } from 'zod'
import { silentLogger } from '../support/connection.js'
import { range, stoppedAfterTest } from '../support/fixture.js'
import { waybill } from '../support/installed-package.js'
import { need } from '../support/servers.js'
import { untilCount } from '../support/wait.js'
import { userProject } from './project.js'
import { BrokerNamespace } from './topology-rig.js'

const { project, write } = await userProject()

const Book = command('book', {
  schema: z.object({ account: z.string(), n: z.int() }),
  orderBy: ({ account }) => account,
  partitions: 2,
})

const application = (url: string, namespace: string) => `
  import { command, createBus, transportFromUrl } from 'waybill'
  import { z } from 'zod'
  const schema = z.object({ account: z.string(), n: z.int() })
  const Book = command('book', { schema, orderBy: ({ account }) => account, partitions: 2 })
  const transport = await transportFromUrl(${JSON.stringify(url)})
  const bus = createBus({ service: 'shop', namespace: '${namespace}', transport, provision: false })
  bus.handle(Book, { delivery: 'at-least-once' }, () => process.exit(9))
  export default bus`

const entries = range(30).map((n) => ({ account: `account-${n % 3}`, n }))
const byAccount = (all: typeof entries) => all.toSorted((a, b) => a.account.localeCompare(b.account))

/** Leaves out a last line that is still being written. */
function records<Each>(text: string) {
  const lines = text.split('\n').slice(0, -1)
  return lines.map((line) => JSON.parse(line) as Each)
}

for (const broker of ['kafka', 'rabbitmq', 'nats', 'sqs'] as const) {
  const urls = await need(broker)
  if (!urls) continue

  it(`on ${broker}, a file is sent whole and in order, a watch sees it, and its dead letters are read and purged`, async () => {
    const resources = new BrokerNamespace(await transportFromUrl(urls[broker]), ['shop'])
    const { namespace, transport } = resources
    resources.uses(Book)
    const app = await write(`${broker}.mjs`, application(urls[broker], namespace))
    const start = (...args: string[]) => waybill(project, ...args, '--json', '--app', app)
    async function run(...args: string[]) {
      const { code, stdout, stderr } = await start(...args)
      expect(code, stderr).toBe(0)
      return stdout
    }

    await run('topology', 'apply')
    const watch = start('stats', '--watch', '--interval', '200ms')
    const figures = () => records<Stats>(watch.output.stdout).at(-1)?.subscriptions[0]
    const untilShown = (expected: object) => expect.poll(figures).toMatchObject(expected)
    await untilShown({ contract: 'book', backlog: 0, deadLetters: 0 })

    const lines = entries.map((entry) => JSON.stringify(entry))
    const [first = '', ...rest] = lines
    const bad = await start('send', 'book', '--file', await write('bad.jsonl', lines.with(20, '{"n":20}').join('\n')))
    expect([bad.code, records(bad.stderr).at(-1)]).toMatchObject([2, { error: { code: 'INVALID_INPUT', lines: [21] } }])
    const one = await start('send', 'book', first, '--id', 'first', '--header', 'by=ops')
    // SQS would not tell if it had dropped this id as a repeat.
    const [code, unconfirmed] = broker === 'sqs' ? [1, 1] : [0, 0]
    expect([one.code, JSON.parse(one.stdout)]).toMatchObject([code, { sent: 1, id: 'first', unconfirmed }])
    const many = await run('send', 'book', '--file', await write('good.jsonl', `\ufeff${rest.join('\r\n')}`))
    expect(JSON.parse(many)).toMatchObject({ sent: rest.length, lines: { sent: [[1, rest.length]] } })
    await untilShown({ backlog: entries.length })

    const handled: typeof entries = []
    const worker = stoppedAfterTest(createBus({ service: 'shop', namespace, transport, logger: silentLogger }))
    worker.handle(Book, { delivery: 'at-least-once' }, (entry) => {
      handled.push(entry)
      if (entry.n < 3) throw new PermanentError('declined')
    })
    await worker.start()
    await untilCount('deliveries', handled, entries.length)
    await worker.stop()
    expect(byAccount(handled)).toEqual(byAccount(entries))
    await untilShown({ backlog: 0, deadLetters: 3 })

    expect(records(await run('dlq', 'show', 'book', '--id', 'first'))).toMatchObject([
      { key: 'account-0', reason: 'permanent-error', error: 'declined', headers: { by: 'ops' }, body: first },
    ])
    const purged = await run('dlq', 'purge', 'book', '--id', 'first', '--newer-than', '1h', '--yes')
    expect(JSON.parse(purged)).toMatchObject({ count: 1, complete: true })
    const left = records<{ key: string }>(await run('dlq', 'list', 'book', '--reason', 'permanent-error'))
    expect(left.map(({ key }) => key).sort()).toEqual(['account-1', 'account-2'])
    await untilShown({ backlog: 0, deadLetters: 2 })

    watch.child.kill('SIGINT')
    const ended = await watch
    expect([ended.code, ended.stdout.at(-1)]).toEqual([130, '\n'])
  })
}
