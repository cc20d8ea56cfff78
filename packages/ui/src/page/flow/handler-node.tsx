import { counted } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import type { HandlerView } from '../../protocol.js'
import { hrefOf } from '../address.js'
import { Text } from '../components/text.js'

export function nameOf({ group, broadcast }: HandlerView): string {
  if (broadcast) return 'Broadcast to each process'
  return group === undefined ? 'Handler' : `Group ${group}`
}

export function HandlerNode({
  handler,
  deadLetters,
}: {
  handler: HandlerView
  deadLetters: number | undefined
}): VNode {
  const { id, delivery, dedupe, attempts, batchSize, parksKeys } = handler
  const traits = [
    counted(attempts, 'attempt'),
    dedupe && 'dedupe',
    batchSize && `batches of ${batchSize}`,
    parksKeys && 'parks keys',
  ]
  return (
    <div class="node handler">
      <strong>
        <Text value={nameOf(handler)} />
      </strong>
      <span class={`badge ${delivery}`}>{delivery}</span>
      <span class="detail">
        {traits.filter(Boolean).join(' · ')}
        {!!deadLetters && (
          <>
            {' · '}
            <a class="alarm" href={hrefOf('dead-letters', { subscription: id })}>
              {counted(deadLetters, 'dead letter')}
            </a>
          </>
        )}
      </span>
    </div>
  )
}
