import { counted, figure, titleOf } from '@waybill/operator'
import type { ChangeLog, ChangeRecord } from '@waybill/ui'
import type { Cli } from '../cli.js'

/** Writes each change to stdout. */
export function changeLogOf({ out }: Cli, json: boolean): ChangeLog {
  return async (record) => {
    await (json ? out.jsonLine(record) : out.line(lineOf(record)))
    if (out.closed) throw new Error('The output of waybill ui is closed, so no change can be logged. Start it again.')
  }
}

function lineOf(record: ChangeRecord): string {
  const { time, state, action, selection, confirmed, count = 0, error } = record
  const { search, errors, ref, id } = selection
  const letters = `${counted(confirmed, 'dead letter')} of ${titleOf(record)}`
  const quoted = (name: string, value: string | undefined): string | false =>
    value !== undefined && `${name} ${JSON.stringify(value)}`
  if (state !== 'started') {
    const amount = `${state === 'failed' ? 'at least ' : ''}${figure(count)} of ${letters}`
    return `${time} ${action} ${state}: ${amount}${error === undefined ? '' : `. ${error}`}`
  }
  const details = [
    letters,
    quoted('id', id),
    quoted('ref', ref),
    quoted(`search in ${search?.field}`, search?.text),
    quoted('errors like', errors),
    record.corrected && 'with a corrected payload',
    record.ignoreExpiry && 'ignoring expiry',
    `asked by ${record.client ?? 'a client that has left'}`,
  ]
  return `${time} ${action} started: ${details.filter(Boolean).join(', ')}`
}
