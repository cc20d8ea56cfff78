import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { startCluster, whyNoDisks, whyNoPartitions } from '@waybill/lab'
import { connect } from 'nats'
import { describe, expect, onTestFinished, test } from 'vitest'

describe.runIf((whyNoDisks() ?? whyNoPartitions()) === undefined)('the faults that take root', () => {
  test('a partition parts the leader from the others in both directions, and from no client', async () => {
    const cluster = await startCluster('nats', { partitions: true })
    onTestFinished(() => cluster.stop())
    const servers = cluster.url.slice('nats://'.length).split(',')
    const clients = await Promise.all(servers.map((each) => connect({ servers: each, reconnect: false })))
    for (const client of clients) onTestFinished(() => client.close())
    for (const [n, client] of clients.entries()) client.subscribe(`node.${n}`, { callback: (_, ask) => ask.respond() })
    const reaches = (): Promise<boolean[][]> =>
      Promise.all(
        clients.map((client) =>
          Promise.all(
            clients.map((_, n) =>
              client.request(`node.${n}`, '', { timeout: 2000 }).then(
                () => true,
                () => false,
              ),
            ),
          ),
        ),
      )
    const whole = clients.map(() => clients.map(() => true))
    await (await clients[0]?.jetstreamManager())?.streams.add({ name: 'parted', num_replicas: 3 })
    await expect.poll(reaches).toEqual(whole)
    await expect.poll(async () => (await cluster.resources('parted'))[0]?.current).toBe(3)
    const [{ leader } = {}] = await cluster.resources('parted')
    const leads = clients.map(({ info }) => info?.server_name === leader)

    await cluster.isolateLeader('parted')
    expect(await reaches()).toEqual(leads.map((from) => leads.map((to) => from === to)))
    await cluster.heal()
    await expect.poll(reaches).toEqual(whole)
  })

  test('disks and the packet filter go with their owner, even one that is killed', async () => {
    const script = `
      const { startCluster } = await import('./packages/lab/src/index.ts')
      const { connect } = await import('nats')
      const cluster = await startCluster('nats', { disks: true, partitions: true })
      const client = await connect({ servers: cluster.url.split(',') })
      await (await client.jetstreamManager()).streams.add({ name: 'parted', num_replicas: 3 })
      await cluster.isolateLeader('parted')
      console.log(cluster.url)
      process.stdin.resume()`
    const mounts = (): string[] => readFileSync('/proc/mounts', 'utf8').match(/\S+nats-cluster-\S+\/disk /g) ?? []
    const before = new Set(mounts())
    const owner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', script], {
      stdio: ['pipe', 'pipe', 'inherit'],
    })
    onTestFinished(() => void owner.kill('SIGKILL'))
    const ports = String(await once(owner.stdout, 'data')).match(/(?<=:)\d+/g) ?? []
    const left = (): { disks: number; tables: number } => {
      const tables = execFileSync('nft', ['list', 'tables'], { encoding: 'utf8' })
      return {
        disks: mounts().filter((each) => !before.has(each)).length,
        tables: ports.filter((port) => tables.includes(`waybill_lab_${port}`)).length,
      }
    }
    expect(left()).toEqual({ disks: 3, tables: 1 })

    owner.kill('SIGKILL')
    await expect.poll(left).toEqual({ disks: 0, tables: 0 })
  })
})
