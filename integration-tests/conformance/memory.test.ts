import { defineCases } from './define.js'

defineCases('memory', 'memory://conformance')
