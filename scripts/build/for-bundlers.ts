import type { Rolldown } from 'tsdown'

const REQUIRE_OF_CLIENT = /\brequire\("(?:kafkajs|amqplib|nats|@aws-sdk)(?:\/[^"]*)?"\)/g

/** Lets a user's bundler take the CommonJS build with no settings. */
export function forBundlers(): Rolldown.Plugin {
  return {
    name: 'for-bundlers',
    // Only in an ES module bundle does `require` refuse one of Node's own modules.
    intro: ({ isEntry }) => (isEntry ? 'try { require("node:os") } catch { require("./define-require.js") }' : ''),
    // A bundler takes a `require` in a `try` block as optional: it includes the client if that is installed.
    renderChunk: (code) =>
      code.replaceAll(REQUIRE_OF_CLIENT, '(() => { try { return $& } catch (error) { throw error } })()'),
  }
}
