import { defineCases } from './define.js'

// A lease in memory never runs out, so a short one is safe, and shortens the cases that wait for longer than a lease.
defineCases('memory', { url: 'memory://conformance', leaseMs: 3000 }, 32)
