import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { connect } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'

function listens(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1')
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy())
}

test('a cluster ends with its owner, even one that is killed', async () => {
  const script = `
    const { startCluster } = await import('./packages/lab/src/index.ts')
    console.log((await startCluster('nats')).url)
    process.stdin.resume()`
  const owner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', script], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  onTestFinished(() => void owner.kill('SIGKILL'))
  const url = String(await once(owner.stdout, 'data'))
  const listening = (): Promise<boolean[]> =>
    Promise.all([...url.matchAll(/:(\d+)/g)].map(([, port]) => listens(Number(port))))
  expect(await listening()).toEqual([true, true, true])

  owner.kill('SIGKILL')
  await vi.waitFor(async () => expect(await listening()).toEqual([false, false, false]), { timeout: 60_000 })
})
