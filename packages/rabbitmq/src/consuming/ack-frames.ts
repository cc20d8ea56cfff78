interface Tagged {
  readonly fields: { readonly deliveryTag: number }
}

/**
 * The fewest `basic.ack` frames that acknowledge exactly the `finished` messages, whose tags it removes from
 * `unsettled`. That set must be in ascending order. A frame with `multiple` covers every unsettled tag up to its own.
 */
export function takeAckFrames<M extends Tagged>(
  unsettled: Set<number>,
  finished: readonly M[],
): { message: M; multiple: boolean }[] {
  const messages = finished.filter(({ fields }) => unsettled.delete(fields.deliveryTag))
  messages.sort((a, b) => a.fields.deliveryTag - b.fields.deliveryTag)
  const [firstUnsettled = Infinity] = unsettled
  const prefixEnd = messages.findLastIndex(({ fields }) => fields.deliveryTag < firstUnsettled)
  return messages
    .slice(Math.max(0, prefixEnd))
    .map((message) => ({ message, multiple: message === messages[prefixEnd] }))
}
