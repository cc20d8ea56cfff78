import { messageOf } from '@waybill/core/internal'
import type { MigrationAdmin, MigrationStatus, Operator } from '@waybill/core/operating'
import { brokersIn, describeRisk, groupOf, notesOn } from '@waybill/operator'
import type { MigrationStatusView, MigrationView } from '../protocol.js'
import type { Redact } from './redaction.js'

/**
 * Reads the status of each migration, but not again within `intervalMs`, however many pages ask. A status scans the
 * queue in which the migration's processes announce themselves, and on some brokers they must wait for it.
 */
export function migrationReader(
  operator: Operator,
  intervalMs: number,
  redact: Redact,
): () => Promise<MigrationView[]> {
  let reading: Promise<MigrationView[]> | undefined
  const forget = (): void => void setTimeout(() => (reading = undefined), intervalMs).unref()
  return () => (reading ??= Promise.all(operator.migrations.map((each) => read(each, redact))).finally(forget))
}

async function read(admin: MigrationAdmin, redact: Redact): Promise<MigrationView> {
  const brokers = brokersIn(admin.transport)
  try {
    return { ...brokers, status: viewOf(await admin.status()) }
  } catch (error) {
    return { ...brokers, problem: redact(messageOf(error)) }
  }
}

function viewOf(status: MigrationStatus): MigrationStatusView {
  const { cutAt, phase, next, blockers, risks, uncheckedEvents, outboxRows } = status
  const unchecked = uncheckedEvents.map(
    ({ contract, name, problem = '' }) => `Check the groups of ${contract} (${name}) on the old broker. ${problem}`,
  )
  return {
    cutAt: cutAt?.toISOString(),
    cutPassed: phase === 'cut',
    step: next.step,
    advice: next.text,
    blockers,
    risks: risks.map(describeRisk),
    notes: [...unchecked, ...notesOn(status)],
    outboxRows,
    services: status.services.map(({ service, processes, unready, cutAts }) => ({
      service,
      processes,
      ready: processes - unready,
      cutAts: cutAts.map((each) => each?.toISOString() ?? null),
    })),
    subscriptions: status.subscriptions.map((each) => {
      const { contract, state, workers, unfinished, backlog, delayed, deadLetters, empty, reason } = each
      const left = { unfinished, backlog, delayed, deadLetters, empty, reason }
      return { contract, group: groupOf(each), ready: state === 'ready', workers, ...left }
    }),
  }
}
