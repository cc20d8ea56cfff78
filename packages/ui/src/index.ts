/** The server behind `waybill ui`. It is not published. */
export { startDashboard, type Dashboard, type DashboardOptions } from './server/dashboard.js'
export { hostnameOf, urlHostOf } from './server/guard.js'
export type { ChangeLog, ChangeRecord } from './server/letters/change.js'
