import { misbehaving } from './behaviour.js'
import type { Flaw } from './flaw.js'
import { lying } from './lies.js'

export const flaws: readonly Flaw[] = [...misbehaving, ...lying]
