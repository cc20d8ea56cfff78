import { InvalidArgumentError } from 'commander'

/** Parses the value of `--seed`. */
export function parseSeed(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Expected a whole number of up to nine digits.')
  return Number(text)
}
