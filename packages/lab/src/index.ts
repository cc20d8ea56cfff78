export { serverKinds, serverNames, versions, type ServerKind, type ServerName } from './catalog.js'
export type { Progress } from './launcher.js'
export { startServer, type Server, type ServerOptions } from './private-server.js'
export { down, up, type Lab, type UpOptions } from './shared.js'
