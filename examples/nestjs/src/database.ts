import { Injectable, Logger, Module, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common'
import { Pool } from 'pg'

/** The type of `ctx.tx` on this pool. */
export type Tx = Pick<Pool, 'query'>

@Injectable()
export class Database implements OnModuleInit, OnModuleDestroy {
  private readonly logger = new Logger(Database.name)
  readonly pool = new Pool({ connectionString: process.env.DATABASE_URL })

  constructor() {
    // An idle connection that breaks emits an error, which would end the process if nothing listened.
    this.pool.on('error', (error) => this.logger.warn(error.message))
  }

  async onModuleInit(): Promise<void> {
    await this.pool.query('create table if not exists charges (id text, account text, cents integer)')
  }

  async onModuleDestroy(): Promise<void> {
    await this.pool.end()
    this.logger.log('The pool is closed')
  }
}

@Module({ providers: [Database], exports: [Database] })
export class DatabaseModule {}
