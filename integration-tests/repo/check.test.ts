// The static checks keep one core busy for minutes. As a test, they run while other files wait for their servers.
import { test } from 'vitest'
import { ROOT, run } from '../support/commands.js'

test('npm run check finds nothing', { timeout: 900_000 }, async () => {
  await run(ROOT, 'npm', 'run', 'check')
})
