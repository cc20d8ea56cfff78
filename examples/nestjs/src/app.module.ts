import { Module } from '@nestjs/common'
import { TerminusModule } from '@nestjs/terminus'
import { transportFromUrl } from 'waybill'
import { WaybillModule } from 'waybill/nestjs'
import { postgresStore } from 'waybill/postgres'
import { AppController } from './app.controller'
import { Charge, Total } from './contracts'
import { Database, DatabaseModule } from './database'
import { PaymentsService } from './payments.service'

@Module({
  imports: [
    DatabaseModule,
    TerminusModule,
    WaybillModule.forRootAsync({
      imports: [DatabaseModule],
      inject: [Database],
      useFactory: async ({ pool }: Database) => ({
        service: 'payments',
        namespace: process.env.NAMESPACE,
        transport: await transportFromUrl(process.env.BROKER_URL ?? 'amqp://localhost'),
        store: postgresStore(pool),
        sends: [Charge, Total],
      }),
    }),
  ],
  controllers: [AppController],
  providers: [PaymentsService],
})
export class AppModule {}
