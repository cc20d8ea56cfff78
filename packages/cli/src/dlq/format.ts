import type { Contract, DeadLetter } from '@waybill/core'
import { isChannel } from '@waybill/core/internal'
import { isUtf8 } from 'node:buffer'
import { counted, figure } from '../figures.js'
import { bodyFields } from '../json-form.js'
import type { Line } from '../output.js'
import type { Cell, Column } from '../table.js'
import type { DecodedBody } from './decoded.js'

const ERROR_WIDTH = 100
const HEX_WIDTH = 16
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
  const { ref, id, type, key, correlationId, parked, reason, error, attempts, failedAt, sentAt, expiresAt, body } =
    letter
  const times = { failedAt: timeOf(failedAt), sentAt: timeOf(sentAt), expiresAt: timeOf(expiresAt) }
  return { ref, id, type, key, correlationId, parked, reason, error, attempts, ...times, bodyBytes: body.length }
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
    ...field('Sent', timeOf(sentAt)),
    ...field('Expires', timeOf(expiresAt)),
    ...field('Failed', timeOf(failedAt)),
    ...field('Error', firstError),
    ...restOfError.map(quoted),
    ...Object.entries(headers).flatMap(([name, value]) => field('Header', `${name}: ${value}`)),
    ...field('Content', [letter.contentType, letter.contentEncoding].filter(Boolean).join(', ') || undefined),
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

/** An unknown time is 0, and a foreign message can claim one that no date holds. */
function timeOf(date: Date | undefined): string | undefined {
  return date?.getTime() ? date.toISOString() : undefined
}

function hexOf(body: Buffer): string[] {
  return Array.from({ length: Math.ceil(body.length / HEX_WIDTH) }, (_, row) => {
    const bytes = body.subarray(row * HEX_WIDTH, (row + 1) * HEX_WIDTH)
    const hex = bytes.toString('hex').replace(/../g, '$& ')
    return `${hex.padEnd(3 * HEX_WIDTH)} ${bytes.toString('latin1').replace(/[^ -~]/g, '.')}`
  })
}
