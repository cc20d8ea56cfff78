// Runs only inside a user's ES module bundle. There, esbuild passes each `require` that it has not bundled to the global
// of that name, and fails with "Dynamic require" if there is none. The global has to stay, since the brokers' clients
// require some of Node's modules only when they first need them.
// This file declares no name: `createRequire` would collide with the banner by which many users define `require`.
Object.assign(globalThis, { require: process.getBuiltinModule('node:module').createRequire(import.meta.url) })

export {}
