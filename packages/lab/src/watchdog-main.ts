import { discard } from './lifecycle.js'

for (const directory of process.argv.slice(2)) await discard(directory)
