import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'

/** The meter changes `Socket` for good, so it gets a process of its own. */
const PROGRAM = `
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { meterSockets } from ${JSON.stringify(new URL('socket-meter.ts', import.meta.url).href)}

const read = meterSockets()
const server = createServer((socket) => socket.pipe(socket)).listen(0, '127.0.0.1')
await once(server, 'listening')
const [first, second] = [1, 2].map(() => connect(server.address().port, '127.0.0.1'))
const step = async (name, done) => {
  await done
  console.log(name, JSON.stringify(read()))
}
await step('connected', Promise.all([once(first, 'connect'), once(second, 'connect')]))

first.write('a')
await step('one write and its echo', once(first, 'data'))

second.cork()
for (const piece of 'bcd') second.write(piece)
second.uncork()
await step('three buffers together', once(second, 'data'))

await step('one closed', once(first.end(), 'close'))

const third = connect(server.address().port, '127.0.0.1')
third.write('e')
await step('a write while connecting', once(third, 'data'))
for (const socket of [second, third]) socket.end()
server.close()
`

it('counts the connections that a process opens and its writes to them, and not those that it accepts or its output', async () => {
  const args = ['--import', 'tsx', '--input-type', 'module', '--eval', PROGRAM]
  const { stdout } = await promisify(execFile)(process.execPath, args)
  expect(stdout.trim().split('\n')).toEqual([
    'connected {"sockets":2,"writes":0}',
    'one write and its echo {"sockets":2,"writes":1}',
    'three buffers together {"sockets":2,"writes":2}',
    'one closed {"sockets":1,"writes":2}',
    'a write while connecting {"sockets":2,"writes":3}',
  ])
})
