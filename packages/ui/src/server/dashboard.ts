import type { Logger } from '@waybill/core'
import { messageOf } from '@waybill/core/internal'
import type { App } from '@waybill/operator'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { loadAssets } from '../assets.js'
import { apiOf } from './api.js'
import { routesOf } from './catalog.js'
import { checkHost, checkSite, checkToken, urlHostOf } from './guard.js'
import { bodyOf, HttpError, respond, type Content } from './http.js'
import type { ChangeLog } from './letters/change.js'
import { LetterTasks } from './letters/tasks.js'
import { redactorWith } from './redaction.js'
import { Sampler } from './sampler.js'

export interface DashboardOptions {
  readonly app: App
  /** The address to listen on. */
  readonly host: string
  /** 0 takes a free one. */
  readonly port: number
  /** Further names by which browsers reach the server. */
  readonly allowedHosts: readonly string[]
  readonly allowChanges: boolean
  /** The wait between readings of the overview's figures. */
  readonly intervalMs: number
  /** Its secrets are hidden in every error. */
  readonly env: NodeJS.ProcessEnv
  readonly logger: Logger
  readonly logChange: ChangeLog
}

export interface Dashboard {
  /** With the token. */
  readonly url: string
  /** Whether only this machine can connect. */
  readonly isLocal: boolean
  /** Cancels the work on dead letters, waits for it to end, and disconnects. */
  close(): Promise<void>
}

/** Resolves once it listens, also if a broker is down. */
export async function startDashboard(options: DashboardOptions): Promise<Dashboard> {
  const { app, host, port, allowChanges, intervalMs, logger, logChange } = options
  const { application } = app
  const { service, namespace } = application
  const token = randomBytes(24).toString('base64url')
  const redact = redactorWith(options.env)
  const assets = await loadAssets()
  const view = { service, namespace, allowChanges, intervalMs, routes: routesOf(app, redact) }

  const operator = await application.connect({ logger, allowUnreachable: true })
  const sampler = new Sampler(application, operator, intervalMs, redact)
  const tasks = new LetterTasks(application, operator, logChange, redact)
  const api = apiOf({ view, operator, sampler, tasks, redact })

  async function contentFor(request: IncomingMessage): Promise<Content> {
    checkHost(request, [host, ...options.allowedHosts])
    checkSite(request)
    const [path = ''] = (request.url ?? '').split('?', 1)
    const asset = Object.hasOwn(assets, path) ? assets[path] : undefined
    const isRead = request.method === 'GET' || request.method === 'HEAD'
    if (asset !== undefined && isRead) return asset
    checkToken(request, token)
    const call = request.method === 'POST' ? api.get(path) : undefined
    if (call === undefined) throw new HttpError(404, 'There is nothing at this address.')
    const answer = await call(await bodyOf(request), request.socket.remoteAddress)
    return { type: 'application/json', text: JSON.stringify(answer) }
  }

  const server = createServer((request, response) => {
    contentFor(request).then(
      (content) => respond(response, 200, content),
      (error: unknown) => {
        const status = error instanceof HttpError ? error.status : 500
        respond(response, status, { type: 'text/plain', text: redact(messageOf(error)) })
      },
    )
  })

  async function close(): Promise<void> {
    server.close().closeAllConnections()
    sampler.stop()
    await tasks.stop()
    await operator.close()
  }

  await once(server.listen(port, host), 'listening').catch(async (error: unknown) => {
    await close()
    throw error
  })
  const { address, port: boundPort } = server.address() as AddressInfo
  const name = address === '0.0.0.0' || address === '::' ? 'localhost' : urlHostOf(host)
  const isLocal = address === '::1' || address.startsWith('127.')
  return { url: `http://${name}:${boundPort}/#token=${token}`, isLocal, close }
}
