import { styleText } from 'node:util'
import type { CaseResult } from '../case.js'
import type { Verdict } from './cell.js'
import { visible } from './text.js'

/** The stream that the text is for. Without `hasColors` it is no terminal, and gets no colour. */
export type Screen = Partial<Pick<NodeJS.WriteStream, 'hasColors' | 'columns'>>

type Style = 'bold' | 'dim' | 'green' | 'cyan' | 'yellow' | 'red' | 'reset'

export const STYLES: Readonly<Record<Verdict | CaseResult['status'], Style>> = {
  native: 'green',
  waybill: 'cyan',
  partial: 'yellow',
  absent: 'reset',
  refused: 'reset',
  measured: 'reset',
  loses: 'red',
  passed: 'green',
  failed: 'red',
  'broker-loss': 'red',
  'not-run': 'dim',
  'not-applicable': 'dim',
  'cannot-occur': 'dim',
}

const BAR = '    | '

/** A pipe has no width, and a terminal that does not know its own says 0. */
export function widthOf({ columns = 0 }: Screen): number {
  return columns > 0 ? columns : 80
}

/** `hasColors` respects `NO_COLOR`. */
export function paint(screen: Screen, style: Style, text: string): string {
  return screen.hasColors?.() ? styleText(style, text, { validateStream: false }) : text
}

/**
 * Prefixes each line with a bar, so that a broker's text cannot pass for a line of the report or a CI runner's command.
 */
export function quoted(text: string): string[] {
  return text.split('\n').map((line) => `${BAR}${visible(line)}`)
}

/** As {@link quoted}, for one line that is broken to fit the screen. */
export function quotedToFit(screen: Screen, text: string): string[] {
  return wrapped(visible(text), widthOf(screen) - BAR.length).map((line) => `${BAR}${line}`)
}

/** Breaks at spaces. A word that is too long gets a line of its own. */
export function wrapped(text: string, width: number): string[] {
  const lines: string[] = []
  for (const word of text.split(' ')) {
    const last = lines.at(-1)
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`
    else lines.push(word)
  }
  return lines
}
