import { age, counted } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import { hrefOf } from '../address.js'
import { Empty, Notice } from '../components/notice.js'
import type { ScreenProps } from '../screen.js'
import { spanOf } from './chart.js'
import { Outbox } from './outbox.js'
import { Subscriptions } from './subscriptions.js'

export function OverviewScreen({ app, overview, isStale }: ScreenProps): VNode {
  const { brokers, subscriptions, outbox, timesMs, ageMs } = overview
  const stuckRows = (outbox?.stranded ?? 0) + (outbox?.setAside ?? 0)
  return (
    <>
      <ul class="brokers" aria-label="Brokers">
        {brokers.map(({ name, address, down }) => (
          <li key={`${name} ${address}`}>
            <span class={`badge ${isStale ? '' : down ? 'error' : 'ok'}`}>
              {isStale ? 'Unknown' : down ? 'Down' : 'Up'}
            </span>{' '}
            <strong>{name}</strong> <span class="muted">{address}</span>
          </li>
        ))}
      </ul>
      {stuckRows > 0 && (
        <Notice level="error" title={`The outbox has ${counted(stuckRows, 'stranded or set-aside row')}.`}>
          See below for what to do.
        </Notice>
      )}
      {app.routes.map(
        ({ broker, migratingTo }) =>
          migratingTo && (
            <Notice key={broker.address} level="info">
              A migration from {broker.address} to {migratingTo.address} is under way, and its figures here are the sums
              of both. <a href={hrefOf('migration')}>See its step</a>.
            </Notice>
          ),
      )}
      <section aria-labelledby="subscriptions">
        <div class="heading">
          <h2 id="subscriptions">Subscriptions</h2>
          {!isStale && (
            <p class="muted">
              The worst first. Read {age(Math.max(0, ageMs))} ago. Charts show the last {spanOf(timesMs)}.
            </p>
          )}
        </div>
        {subscriptions.length > 0 ? (
          <Subscriptions app={app} overview={overview} />
        ) : (
          <Empty title="This application has no subscription with figures.">
            Give <code>--app</code> a file that registers its handlers before it exports the bus. A broadcast belongs to
            one process, and has no figures here.
          </Empty>
        )}
      </section>
      {outbox && <Outbox figures={outbox} timesMs={timesMs} />}
    </>
  )
}
