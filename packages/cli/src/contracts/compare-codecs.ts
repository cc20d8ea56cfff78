import { messageOf } from '@waybill/core/internal'
import { isDeepStrictEqual } from 'node:util'
import { ofBoth, type Difference } from './finding.js'
import type { RecordedMessage } from './history.js'
import type { PresentMessage } from './present.js'

/** Compares the content types, and asks the present codec about the two layouts both ways. */
export function compareCodecs(old: RecordedMessage, { contract, recorded }: PresentMessage): Difference[] {
  const [before, now] = [old, recorded].map(({ codec }) => codec?.contentType ?? 'application/json')
  if (before !== now) return [ofBoth('codec', `the content type was ${before}, and is now ${now}`)]
  const [oldLayout, newLayout] = [old.codec?.layout, recorded.codec?.layout]
  if (isDeepStrictEqual(oldLayout, newLayout)) return []
  const layout = contract.codec?.layout
  if (layout === undefined || oldLayout === undefined) {
    return [ofBoth('codec', 'only one of the two codecs describes its layout', 'cannot-tell')]
  }
  const conflicts = (affects: Difference['affects'], writer: unknown, reader: unknown): Difference[] => {
    const problems = layout.conflicts(writer, reader).map((text) => ({ text }))
    return problems.length === 0 ? [] : [{ topic: 'codec', verdict: 'breaks', affects, problems }]
  }
  try {
    return [...conflicts('old-writers', oldLayout, newLayout), ...conflicts('old-readers', newLayout, oldLayout)]
  } catch (error) {
    return [ofBoth('codec', `the codec cannot compare the layouts: ${messageOf(error)}`, 'cannot-tell')]
  }
}
