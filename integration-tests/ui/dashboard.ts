import { waybill, type Outcome, type RunOptions } from '@waybill/cli/fixture'
import type { ChangeRecord } from '@waybill/ui'
import { expect, onTestFinished } from 'vitest'
import type { Bus } from 'waybill'
import type { Calls, ListingView, Search, TaskView } from '../../packages/ui/src/protocol.js'
import { eventually } from '../support/wait.js'

export const ALL: Search = { field: 'any', text: '' }

/** `waybill ui` in this process, until the test ends. */
export class RunningDashboard {
  readonly origin: string
  readonly token: string

  private constructor(
    readonly url: string,
    readonly log: readonly ChangeRecord[],
    /** Ctrl-C. */
    readonly stop: () => Promise<Outcome>,
  ) {
    ;[this.origin = '', this.token = ''] = url.split('/#token=')
  }

  static async start(bus: Bus, args: string[] = [], options: RunOptions = {}): Promise<RunningDashboard> {
    const interruption = new AbortController()
    const lines: unknown[] = []
    const ended = waybill(['ui', '--json', '--port', '0', '--interval', '200ms', ...args], {
      ...options,
      app: { default: bus },
      signal: interruption.signal,
      async onWrite(stream, text) {
        await options.onWrite?.(stream, text)
        if (stream === 'stdout') lines.push(JSON.parse(text))
      },
    })
    const stop = (): Promise<Outcome> => {
      interruption.abort()
      return ended
    }
    onTestFinished(() => stop().then(() => undefined))
    const first = await Promise.race([ended, eventually(() => lines.shift() ?? expect.unreachable())])
    const { url = expect.unreachable(JSON.stringify(first)) } = first as { url?: string }
    return new RunningDashboard(url, lines as ChangeRecord[], stop)
  }

  /** Rejects with the status and the text of a refusal. */
  async call<Name extends keyof Calls>(name: Name, request: Calls[Name][0]): Promise<Calls[Name][1]> {
    const headers = { authorization: `Bearer ${this.token}` }
    const response = await fetch(`${this.origin}/api/${name}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(request),
    })
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`)
    return (await response.json()) as Calls[Name][1]
  }

  /** The id of a contract's first subscription. */
  async subscriptionOf(contract: string): Promise<string> {
    const { routes } = await this.call('app', {})
    const handlers = routes.flatMap(({ contracts }) => contracts.flatMap((each) => each.handlers))
    return handlers.find((each) => each.contract === contract)?.id ?? expect.unreachable()
  }

  /** Waits for the subscription's task to end. */
  outcome(subscription: string): Promise<TaskView> {
    return eventually(async () => {
      const { task = expect.unreachable() } = await this.call('state', { subscription, search: ALL })
      expect(['done', 'cancelled', 'failed']).toContain(task.state)
      return task
    })
  }

  async read(subscription: string, search = ALL): Promise<ListingView> {
    await this.call('read', { subscription, search })
    const { error } = await this.outcome(subscription)
    const { listing = expect.unreachable(error) } = await this.call('state', { subscription, search })
    return this.call('listing', { listing })
  }
}
