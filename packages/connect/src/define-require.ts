// Runs only inside a user's ES module bundle. There, esbuild passes each `require` that it has not bundled to the global
// of that name, and fails with "Dynamic require" if there is none. The global has to stay, since the brokers' clients
// require some of Node's modules only when they first need them.
// An import of `createRequire` would collide with the banner by which many users declare that name.
const { createRequire } = process.getBuiltinModule('node:module')
Object.assign(globalThis, { require: createRequire(import.meta.url) })
