// Prints, for each subpath, the exports that `import` and `require` do not share.
import { createRequire } from 'node:module'
import { argv, stdout } from 'node:process'

const require = createRequire(import.meta.url)
for (const path of argv.slice(2)) await import(path)
const peersRequiredByImport = Object.keys(require.cache).filter((file) =>
  /node_modules.(kysely|drizzle-orm|@bufbuild)/.test(file),
)

const differences = {}
for (const path of argv.slice(2)) {
  const [imported, required] = [await import(path), require(path)]
  const names = [...new Set([...Object.keys(imported), ...Object.keys(required)])]
  differences[path] = {
    exports: names.length > 0,
    missing: names.filter((name) => !(name in imported && name in required)),
    copied: names.filter((name) => imported[name] !== required[name]),
  }
}
stdout.write(JSON.stringify({ differences, peersRequiredByImport, globalRequire: 'require' in globalThis }))
