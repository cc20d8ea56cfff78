export type { Database } from './database.js'
export { migrationSql, type MigrationSqlOptions } from './migrations.js'
export type { PostgresStoreOptions } from './options.js'
export { postgresStore } from './store.js'
