import { InvalidArgumentError } from 'commander'

/** Parses the value of `--seed`. */
export function parseSeed(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Expected a whole number of up to nine digits.')
  return Number(text)
}

/** A shell variable that is not set leaves an empty value, or makes the next option pass for the value. */
export function parseText(text: string): string {
  if (text.trim() === '' || /^--[a-z]/.test(text)) throw new InvalidArgumentError('Expected a value.')
  return text
}

/** Parses the value of `--limit`. */
export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Expected a whole number from 1 to 999999999.')
  return Number(text)
}

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }

/** Gives milliseconds. A bare number is refused, since people differ on its unit. */
export function parseDuration(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,9}(?:\.\d+)?)(ms|[smhd])$/.exec(text) ?? []
  const unitMs = UNITS[unit]
  if (unitMs === undefined) throw new InvalidArgumentError('Expected a duration such as 500ms, 30s, 15m, 12h or 7d.')
  return Math.round(Number(amount) * unitMs)
}

/** Parses the value of `--interval`. */
export function parseInterval(text: string): number {
  const ms = parseDuration(text)
  if (ms < 100 || ms > 86_400_000) throw new InvalidArgumentError('Expected 100ms to 1d.')
  return ms
}

/** For an option that may be given several times. */
export function repeated<Value>(parse: (text: string) => Value): (text: string, before?: Value[]) => Value[] {
  return (text, before = []) => [...before, parse(text)]
}
