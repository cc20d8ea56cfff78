/** The package's main entry point. */
export * from '@waybill/core'
export { transportFromUrl } from './index.js'
