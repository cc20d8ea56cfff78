import { startServer, up, type ServerName } from '@waybill/lab'

export interface RunningServer {
  readonly url: string
  readonly version: string
  release(): Promise<void>
}

/** A private server that ends on release, or else the lab's shared one, which stays. */
export async function acquireServer(name: ServerName | 'memory', shared: boolean): Promise<RunningServer> {
  if (name === 'memory') return { url: 'memory://', version: '', release: () => Promise.resolve() }
  const progress = (line: string): void => console.error(line)
  if (!shared) {
    const server = await startServer(name, { progress })
    return { url: server.url, version: server.version, release: () => server.stop() }
  }
  const { urls, versions, missing } = await up([name], { progress })
  const url = urls[name]
  if (url === undefined) throw new Error(missing[name])
  return { url, version: versions[name] ?? '', release: () => Promise.resolve() }
}
