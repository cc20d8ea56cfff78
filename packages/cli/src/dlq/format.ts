import type { Contract, DeadLetter } from '@waybill/core'
import { isChannel } from '@waybill/core/internal'
import { bodyFields, counted, describeContent, figure, hexOf, timeOf, type DecodedBody } from '@waybill/operator'
import { isUtf8 } from 'node:buffer'
import type { Line } from '../output.js'
import type { Cell, Column } from '../table.js'

const ERROR_WIDTH = 100
const LABEL_WIDTH = 13

/** A column of the listing, and how a letter fills it. */
export interface LetterColumn extends Column {
  readonly cell: (letter: DeadLetter) => Cell
}

/** Leaves out the columns in which no letter of this contract could differ from another. */
export function columnsOf(contract: Contract, mayPark: boolean): LetterColumn[] {
  const columns: (LetterColumn | false)[] = [
    { title: 'FAILED AT', cell: ({ failedAt }) => timeOf(failedAt) },
    { title: 'REF', cell: ({ ref }) => ref },
    { title: 'ID', cell: ({ id }) => id },
    isChannel(contract) && { title: 'TYPE', cell: ({ type }) => type },
    contract.orderBy !== undefined && { title: 'KEY', cell: ({ key }) => key },
    mayPark && {
      title: 'PARKED',
      right: true,
      cell: ({ parked }) => (parked === undefined ? undefined : figure(parked)),
    },
    { title: 'REASON', cell: ({ reason }) => reason },
    { title: 'ATTEMPTS', right: true, cell: ({ attempts }) => String(attempts) },
    {
      title: 'ERROR',
      cell: ({ error }) => (error.length > ERROR_WIDTH ? `${error.slice(0, ERROR_WIDTH).toWellFormed()}...` : error),
    },
  ]
  return columns.filter((column) => column !== false)
}

/** Lists each field by name, since `--json` output is a public format that must not follow changes of the type. */
export function summaryOf(letter: DeadLetter): object {
  const { ref, id, type, key, correlationId, parked, reason, error, attempts, redrives, body } = letter
  const times = {
    failedAt: timeOf(letter.failedAt),
    sentAt: timeOf(letter.sentAt),
    expiresAt: timeOf(letter.expiresAt),
  }
  return {
    ref,
    id,
    type,
    key,
    correlationId,
    parked,
    reason,
    error,
    attempts,
    redrives,
    ...times,
    bodyBytes: body.length,
  }
}

export function recordOf(letter: DeadLetter, decoded: DecodedBody): object {
  const { headers, contentType, contentEncoding, tombstone, body } = letter
  return { ...summaryOf(letter), headers, contentType, contentEncoding, tombstone, ...bodyFields(body), ...decoded }
}

export function detailsOf(letter: DeadLetter, contract: Contract, { payload, payloadError }: DecodedBody): Line[] {
  const { ref, id, type, key, correlationId, parked, reason, attempts, failedAt, sentAt, expiresAt, error, headers } =
    letter
  const body = Buffer.from(letter.body)
  const size = letter.tombstone ? 'none' : counted(body.length, 'byte')
  const [firstError, ...restOfError] = error.split('\n')
  return [
    ...field('Ref', ref),
    ...field('Id', id),
    ...field('Correlation', correlationId),
    ...field('Type', isChannel(contract) ? type : undefined),
    ...field('Key', key),
    ...field('Parked', parked === undefined ? undefined : `${counted(parked, 'message')} behind it`),
    ...field('Reason', reason),
    ...field('Attempts', String(attempts)),
    ...field('Redrives', letter.redrives?.toString()),
    ...field('Sent', timeOf(sentAt)),
    ...field('Expires', timeOf(expiresAt)),
    ...field('Failed', timeOf(failedAt)),
    ...field('Error', firstError),
    ...restOfError.map(quoted),
    ...Object.entries(headers).flatMap(([name, value]) => field('Header', `${name}: ${value}`)),
    ...field('Content', describeContent(letter)),
    ...(isUtf8(body)
      ? [...field('Body', size), ...body.toString().split('\n').map(quoted)]
      : [...field('Body', `${size}, not UTF-8`), ...hexOf(body).map(quoted)]),
    ...field('Payload', payload === undefined ? payloadError : 'decoded'),
    ...(payload === undefined ? [] : JSON.stringify(payload, null, 2).split('\n').map(quoted)),
    '',
  ]
}

function field(name: string, value: string | undefined): Line[] {
  return value === undefined ? [] : [[{ text: name.padEnd(LABEL_WIDTH), style: 'bold' }, value]]
}

/** Prefixes a bar, so that a line of a message cannot be mistaken for a field of the output. */
function quoted(text: string): Line {
  return [{ text: '| '.padStart(LABEL_WIDTH), style: 'dim' }, text]
}
