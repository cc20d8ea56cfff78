import { it } from 'vitest'
import { need } from '../../support/servers.js'
import { boundaries } from './index.js'

for (const name of new Set(boundaries.map(({ broker }) => broker))) {
  const urls = await need(name)
  if (!urls) continue
  for (const boundary of boundaries.filter(({ broker, slow }) => broker === name && !slow)) {
    it.concurrent(boundary.title, async ({ annotate }) => {
      await annotate((await boundary.run(urls[name])).observed)
    })
  }
}
