// The test installs a second copy of Waybill in this folder.
export * from 'waybill'
export { postgresStore } from 'waybill/postgres'
export { createTestKit } from 'waybill/testing'
