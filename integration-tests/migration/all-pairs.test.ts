// `npm run test:migrations` runs this file, and `npm test` does not.
import { definePair } from './define.js'
import { PAIRS } from './pairs.js'

for (const pair of PAIRS) await definePair(pair)
