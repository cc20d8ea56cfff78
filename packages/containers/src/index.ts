export { startBroker, startPostgres, type ContainerOptions, type StartedBroker, type StartedServer } from './start.js'
export type { BrokerName } from './settings.js'
