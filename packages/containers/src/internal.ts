/** What the `waybill` command and the lab use beyond `waybill/containers`. */
export { ServerContainer, type ContainerSpec } from './container.js'
export { connectEngine, pullImage } from './engine.js'
export { freePort } from './ports.js'
export { tail, untilServing } from './ready.js'
export { setMemoryAlarm } from './resource-alarm.js'
export * from './settings.js'
export { imageOf, serverSpec } from './specs.js'
