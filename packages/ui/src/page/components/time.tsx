import type { VNode } from 'preact'
import { Unknown } from './figure.js'

const TODAY = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' })
const ANY_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' })
const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' })

/** In the browser's time zone, which `exact` names. */
export function Time({ value, exact = false }: { value: string | undefined; exact?: boolean }): VNode {
  if (value === undefined) return <Unknown />
  const date = new Date(value)
  const short = date.toDateString() === new Date().toDateString() ? TODAY : ANY_DAY
  return (
    <time dateTime={value} title={value}>
      {(exact ? EXACT : short).format(date)}
    </time>
  )
}
