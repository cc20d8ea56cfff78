import { Test, type TestingModule } from '@nestjs/testing'
import { randomUUID } from 'node:crypto'
import { WaybillBus, WaybillTestingModule } from 'waybill/nestjs'
import { createTestKit } from 'waybill/testing'
import { AppModule } from './app.module'
import { Charge, Charged, Total, type Payment } from './contracts'
import { PaymentsService } from './payments.service'

jest.setTimeout(120_000)

const newPayment = (): Payment => ({ id: randomUUID(), account: randomUUID(), cents: 500 })

let app: TestingModule
afterEach(() => app.close())

it('books a charge once, although the kit repeats it', async () => {
  const kit = createTestKit({ hostile: { seed: 1 }, patienceMs: 60_000 })
  app = await Test.createTestingModule({ imports: [AppModule, WaybillTestingModule.forRoot(kit)] }).compile()
  await app.init()
  const bus = app.get(WaybillBus)
  const payment = newPayment()

  await bus.send(Charge, payment)
  await kit.drain()
  expect(kit.sent(Charged)[0].payload).toEqual(payment)
  expect(await bus.request(Total, payment.account)).toBe(500)
})

it('sends a receipt through the real broker', async () => {
  app = await Test.createTestingModule({ imports: [AppModule] }).compile()
  const receipt = new Promise((resolve) => {
    jest.spyOn(app.get(PaymentsService), 'sendReceipt').mockImplementation(resolve)
  })
  await app.init()
  const payment = newPayment()

  await app.get(WaybillBus).send(Charge, payment)
  expect(await receipt).toEqual(payment)
})
