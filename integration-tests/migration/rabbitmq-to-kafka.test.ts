import { definePair } from './define.js'
import { pairOf } from './pairs.js'

await definePair(pairOf('rabbitmq', 'kafka'))
