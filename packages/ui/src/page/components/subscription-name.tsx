import type { VNode } from 'preact'
import { Text } from './text.js'

export function SubscriptionName({ contract, group }: { contract: string; group?: string | undefined }): VNode {
  return (
    <>
      <Text value={contract} />
      {group !== undefined && (
        <span class="detail">
          group <Text value={group} />
        </span>
      )}
    </>
  )
}
