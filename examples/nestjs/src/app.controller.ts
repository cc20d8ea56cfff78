import { BadRequestException, Body, Controller, Get, HttpCode, Param, Post } from '@nestjs/common'
import { HealthCheck, HealthCheckService, type HealthCheckResult } from '@nestjs/terminus'
import { SendError } from 'waybill'
import { WaybillBus, WaybillHealthIndicator } from 'waybill/nestjs'
import { Charge, Total, type Payment } from './contracts'

@Controller()
export class AppController {
  constructor(
    private readonly bus: WaybillBus,
    private readonly health: HealthCheckService,
    private readonly waybill: WaybillHealthIndicator,
  ) {}

  @Post('charges')
  @HttpCode(202)
  async charge(@Body() payment: Payment): Promise<void> {
    try {
      await this.bus.send(Charge, payment)
    } catch (error) {
      if (error instanceof SendError && error.code === 'INVALID_PAYLOAD') throw new BadRequestException(error.message)
      throw error
    }
  }

  @Get('accounts/:account')
  async total(@Param('account') account: string): Promise<{ cents: number }> {
    return { cents: await this.bus.request(Total, account) }
  }

  @Get('health')
  @HealthCheck()
  check(): Promise<HealthCheckResult> {
    return this.health.check([() => this.waybill.check()])
  }
}
