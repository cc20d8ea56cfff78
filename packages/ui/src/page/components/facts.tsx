import type { ComponentChildren, VNode } from 'preact'
import { Text } from './text.js'

/** A fact without a value is left out. */
export type Fact = readonly [name: string, value: ComponentChildren]

export function Facts({ facts, look = 'facts' }: { facts: readonly Fact[]; look?: 'facts' | 'tiles' }): VNode {
  return (
    <dl class={look}>
      {facts
        .filter(([, value]) => value !== undefined && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>
              <Text value={name} />
            </dt>
            <dd>{typeof value === 'string' ? <Text value={value} isId /> : value}</dd>
          </div>
        ))}
    </dl>
  )
}
