import type { VNode } from 'preact'
import type { ApiError } from '../api.js'
import { Notice } from '../components/notice.js'
import { Text } from '../components/text.js'

const GONE = 410

/** Why a part of a listing is missing. A listing that is gone needs no word, since the screen is about to drop it. */
export function LoadFailure({ error }: { error: ApiError | undefined }): VNode | null {
  if (error === undefined || error.status === GONE) return null
  return (
    <Notice level="error">
      <Text value={error.message} />
    </Notice>
  )
}
