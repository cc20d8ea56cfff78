import { defineConformance } from './define.js'

defineConformance('memory://conformance')
