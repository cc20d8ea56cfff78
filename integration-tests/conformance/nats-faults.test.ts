import { defineFaultCases } from './define.js'

await defineFaultCases('nats')
