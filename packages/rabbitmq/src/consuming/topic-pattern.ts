/** Whether a binding would let a routing key through, by the rule of a topic exchange. `''` stands for a fanout. */
export function matcherOf(bindingKey: string): (routingKey: string) => boolean {
  if (bindingKey === '') return () => true
  const pattern = new RegExp(`^${bindingKey.split('.').map(patternOf).join('')}$`)
  return (routingKey) => pattern.test(`.${routingKey}`)
}

function patternOf(word: string): string {
  if (word === '#') return '(?:\\.[^.]*)*'
  return word === '*' ? '\\.[^.]*' : `\\.${word.replace(/[$()*+?[\\\]^{|}]/g, '\\$&')}`
}
