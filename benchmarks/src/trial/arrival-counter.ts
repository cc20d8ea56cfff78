import { paymentOf, type Payment } from './payment.js'
import type { Trial } from './trial.js'

/** After this long without an arrival, the outstanding payments count as lost. */
const STALL_TIMEOUT_MS = { strict: 20_000, lossy: 2000 }

export interface ArrivalCounterOptions {
  /** Each account's payments must arrive in the order of their serials. */
  readonly ordered?: boolean
  /** Payments that never arrive are counted, and do not fail the trial. */
  readonly lossy?: boolean
  /** How many payments another process has sent. */
  readonly alreadySent?: number
}

/** Issues the payments of a trial, and fails it unless each of them arrives. */
export class ArrivalCounter {
  sent: number
  arrived = 0
  duplicates = 0
  lost = 0
  /** Told of each payment's first arrival. */
  onArrival: ((serial: number) => void) | undefined
  /** One byte a payment, so that counting a large backlog does not show in the peak memory. */
  private seen = new Uint8Array(1024)
  private lostBelow = 0
  private readonly latest = new Map<string, number>()
  private waiter: { atMost: number; reached: Promise<void>; resolve: () => void } | undefined

  constructor(
    private readonly trial: Pick<Trial, 'fail'>,
    private readonly options: ArrivalCounterOptions = {},
  ) {
    this.sent = options.alreadySent ?? 0
  }

  get outstanding(): number {
    return this.sent - this.arrived - this.lost
  }

  next(): Payment {
    return paymentOf(this.sent++)
  }

  readonly record = ({ serial, accountId }: Payment): void => {
    if (!(serial >= 0 && serial < this.sent)) this.trial.fail(new Error(`Payment ${serial} was not expected.`))
    else if (this.seen[serial] === 1) this.duplicates++
    else this.arrive(serial, accountId)
  }

  /** Resolves when no more than `atMost` payments are outstanding. Callers that overlap must ask for the same number. */
  until(atMost: number): Promise<void> {
    if (this.outstanding <= atMost) return Promise.resolve()
    if (this.waiter !== undefined) return this.waiter.reached
    const watchdog = this.watch()
    let resolve = (): void => undefined
    const reached = new Promise<void>((done) => {
      resolve = () => {
        clearInterval(watchdog)
        this.waiter = undefined
        done()
      }
    })
    this.waiter = { atMost, reached, resolve }
    return reached
  }

  private arrive(serial: number, accountId: string): void {
    if (serial >= this.seen.length) this.grow()
    this.seen[serial] = 1
    this.arrived++
    if (serial < this.lostBelow) this.lost--
    if (this.options.ordered === true) this.checkOrder(accountId, serial)
    this.onArrival?.(serial)
    if (this.waiter !== undefined && this.outstanding <= this.waiter.atMost) this.waiter.resolve()
  }

  private watch(): NodeJS.Timeout {
    let before = this.arrived
    const check = (): void => {
      if (this.arrived === before) this.giveUp()
      before = this.arrived
    }
    return setInterval(check, this.options.lossy === true ? STALL_TIMEOUT_MS.lossy : STALL_TIMEOUT_MS.strict)
  }

  private giveUp(): void {
    if (this.options.lossy !== true || this.arrived === 0) {
      this.trial.fail(new Error(`${this.outstanding} of ${this.sent} payments never arrived.`))
      return
    }
    this.lost += this.outstanding
    this.lostBelow = this.sent
    this.waiter?.resolve()
  }

  private checkOrder(accountId: string, serial: number): void {
    const latest = this.latest.get(accountId) ?? -1
    if (serial < latest) this.trial.fail(new Error(`Payment ${serial} of ${accountId} arrived after ${latest}.`))
    this.latest.set(accountId, serial)
  }

  private grow(): void {
    const seen = new Uint8Array(2 * this.sent)
    seen.set(this.seen)
    this.seen = seen
  }
}
