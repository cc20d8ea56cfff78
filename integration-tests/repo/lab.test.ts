import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, readdir, rm } from 'node:fs/promises'
import { connect } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { down, startServer, up } from '@waybill/lab'
import { afterEach, assert, beforeEach, expect, test, vi } from 'vitest'

let state: string

// A state directory of its own keeps `down` away from the servers that other tests share.
beforeEach(async () => {
  state = await mkdtemp(join(tmpdir(), 'waybill-lab-test-'))
  vi.stubEnv('WAYBILL_LAB_STATE', state)
})

afterEach(async () => {
  await down()
  await rm(state, { recursive: true })
  vi.unstubAllEnvs()
})

/** Starts the shared Valkey. Where it cannot be had the test is skipped, except in CI. */
async function needRedis(skip: (note: string) => never) {
  const { urls, missing } = await up(['redis'])
  if (missing.redis && process.env.CI !== 'true') skip(`NOT RUN: ${missing.redis}`)
  assert(urls.redis, missing.redis)
  return urls.redis
}

function lab(args: string[], env: NodeJS.ProcessEnv = {}) {
  const command = ['--import', 'tsx', 'packages/lab/src/main.ts', ...args]
  return promisify(execFile)(process.execPath, command, { env: { ...process.env, ...env } })
}

async function ask(url: string, command: string) {
  const { hostname, port } = new URL(url)
  const socket = connect(Number(port), hostname)
  socket.write(`${command}\r\n`)
  const [reply] = (await once(socket, 'data').finally(() => socket.destroy())) as [Buffer]
  return reply.toString().trim().split('\r\n').at(-1)
}

test('up leaves a running server and its data alone', async ({ skip }) => {
  const url = await needRedis(skip)
  await ask(url, 'SET parcel 7')

  expect((await up(['redis'])).urls).toEqual({ redis: url })
  expect(await ask(url, 'GET parcel')).toBe('7')
})

test('processes that call up at once get the same server', async ({ skip }) => {
  await needRedis(skip)
  await down()

  const runs = await Promise.all([1, 2, 3].map(() => lab(['up', 'redis', '--json'])))

  const { urls } = await up(['redis'])
  expect(runs.map(({ stdout }) => JSON.parse(stdout) as unknown)).toEqual([urls, urls, urls])
})

test('up does not give a running server of another version, and leaves it running', async ({ skip }) => {
  const url = await needRedis(skip)
  // With no micromamba and an empty cache, the other version cannot be installed, and nothing is downloaded.
  const other = {
    WAYBILL_LAB_VERSIONS: 'redis=1.0.0',
    WAYBILL_LAB_LAUNCHER: 'native',
    WAYBILL_LAB_CACHE: state,
    PATH: '',
  }

  await expect(lab(['up', 'redis'], other)).rejects.toThrow('Could not install valkey-server 1.0.0')
  expect(await ask(url, 'PING')).toBe('+PONG')
})

test('up replaces a server that has died', async ({ skip }) => {
  const url = await needRedis(skip)
  const { hostname, port } = new URL(url)
  await once(connect(Number(port), hostname).end('SHUTDOWN NOSAVE\r\n').resume(), 'close')

  expect(await ask(await needRedis(skip), 'PING')).toBe('+PONG')
})

test('a killed server comes back on the same port with its data', async ({ skip }) => {
  const shared = await needRedis(skip)
  const server = await startServer('redis')
  await ask(server.url, 'SET parcel 7')

  await server.kill()
  await expect(ask(server.url, 'PING')).rejects.toThrow()
  expect(await ask(shared, 'PING')).toBe('+PONG')
  await server.restart()

  expect(await ask(server.url, 'GET parcel')).toBe('7')
})

test('down ends shared and private servers and removes their data', async ({ skip }) => {
  const urls = [await needRedis(skip), (await startServer('redis')).url]

  await down()

  for (const url of urls) await expect(ask(url, 'PING')).rejects.toThrow()
  expect(await readdir(state)).toEqual([])
})

test('a private server ends when its owner is killed', async ({ skip }) => {
  await needRedis(skip)
  const program = `
    import { startServer } from './packages/lab/src/index.ts'
    console.log((await startServer('redis')).url)
    process.stdin.resume()`
  const owner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', program])
  const url = String(await once(owner.stdout, 'data')).trim()
  expect(await ask(url, 'PING')).toBe('+PONG')

  owner.kill('SIGKILL')

  await expect.poll(() => readdir(state)).toEqual(['redis'])
  await expect(ask(url, 'PING')).rejects.toThrow()
})

test('a server that cannot be had is named with how to get it, and the others are still given', async ({ skip }) => {
  const url = await needRedis(skip)
  const bareMachine = { PATH: '/bin', WAYBILL_LAB_CACHE: join(state, 'cache'), WAYBILL_LAB_LAUNCHER: 'native' }

  await expect(lab(['up', 'rabbitmq', 'redis', '--json'], bareMachine)).rejects.toMatchObject({
    code: 1,
    stdout: `${JSON.stringify({ redis: url })}\n`,
    stderr: expect.stringMatching(/NOT RUNNING: rabbitmq\n.*put micromamba on PATH/) as unknown,
  })
})
