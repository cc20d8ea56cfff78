import { counted } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import { MIGRATION_STEPS, type MigrationStatusView, type MigrationView } from '../../protocol.js'
import { Empty, Notice } from '../components/notice.js'
import { Text } from '../components/text.js'
import { Time } from '../components/time.js'
import type { ScreenProps } from '../screen.js'
import { useCall } from '../use-call.js'
import { Services, WhatIsLeft } from './tables.js'

const STEP_TITLES = {
  prepare: 'Prepare',
  schedule: 'Schedule the cut',
  wait: 'Wait for the cut',
  finish: 'Finish',
  remove: 'Remove the old broker',
}

export function MigrationScreen({ app }: ScreenProps): VNode {
  const { value, error } = useCall('migrations', {}, { everyMs: () => Math.max(1000, app.intervalMs / 2) })
  if (value === undefined)
    return error ? <Notice level="error">{error.message}</Notice> : <p role="status">Asking both brokers…</p>
  if (value.length === 0) {
    return (
      <Empty title="This bus is not migrating.">
        To move it to another broker, begin with <code>waybill migrate plan --to URL</code>.
      </Empty>
    )
  }
  return (
    <>
      {value.map((migration, index) => (
        <Migration key={index} {...migration} problem={error?.message ?? migration.problem} />
      ))}
    </>
  )
}

function Migration({
  from,
  to,
  status,
  problem,
}: Omit<MigrationView, 'problem'> & { problem: string | undefined }): VNode {
  return (
    <section>
      <h2>
        From {from.name} <span class="muted">{from.address}</span> to {to.name} <span class="muted">{to.address}</span>
      </h2>
      {status && problem === undefined ? (
        <Status {...status} />
      ) : (
        <Notice level="error" title="The state of this migration is unknown.">
          Keep both brokers. The page recovers by itself.
          <span class="detail">
            <Text value={problem ?? ''} />
          </span>
        </Notice>
      )}
    </section>
  )
}

function Status(status: MigrationStatusView): VNode {
  const { step, advice, cutAt, cutPassed, blockers, risks, notes, outboxRows } = status
  const present = MIGRATION_STEPS.indexOf(step)
  return (
    <>
      <ol class="steps" aria-label="Steps">
        {MIGRATION_STEPS.map((each, index) => (
          <li key={each} class={index < present ? 'done' : ''} aria-current={index === present ? 'step' : undefined}>
            {STEP_TITLES[each]}
          </li>
        ))}
      </ol>
      <Notice level="info" title="Next:">
        <Text value={advice} />
        <span class="detail">
          {cutAt === undefined ? (
            'This application has no cutAt.'
          ) : (
            <>
              The cut {cutPassed ? 'was' : 'is'} at <Time value={cutAt} exact />.
            </>
          )}
        </span>
      </Notice>
      <Remarks level="error" title="To put right:" texts={blockers} />
      <Remarks level="warning" title="Order is at risk:" texts={risks} />
      <Remarks level="warning" title="Note:" texts={notes} />
      <h3>Who is ready</h3>
      <Services {...status} />
      <h3>What is left on the old broker</h3>
      <WhatIsLeft {...status} />
      {outboxRows !== undefined && (
        <p class="legend">This service's outbox has {counted(outboxRows, 'row')} for the old broker.</p>
      )}
    </>
  )
}

function Remarks({
  level,
  title,
  texts,
}: {
  level: 'error' | 'warning'
  title: string
  texts: readonly string[]
}): VNode {
  return (
    <>
      {texts.map((text) => (
        <Notice key={text} level={level} title={title}>
          <Text value={text} />
        </Notice>
      ))}
    </>
  )
}
