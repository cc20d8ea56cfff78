import { figure } from '@waybill/operator/figures'
import type { VNode } from 'preact'

export function Unknown(): VNode {
  return <span class="unknown">unknown</span>
}

/** For a figure that has no meaning where it stands. */
export function NotUsed({ why }: { why: string }): VNode {
  return (
    <span class="muted" role="img" aria-label={why} title={why}>
      –
    </span>
  )
}

interface FigureProps {
  readonly value: number | undefined
  readonly format?: (value: number) => string
  /** Whether anything above 0 needs attention. */
  readonly alarming?: boolean
}

export function Figure({ value, format = figure, alarming = false }: FigureProps): VNode {
  if (value === undefined) return <Unknown />
  return <span class={alarming && value > 0 ? 'figure alarm' : 'figure'}>{format(value)}</span>
}
