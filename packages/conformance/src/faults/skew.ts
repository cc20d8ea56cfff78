/** Sets the wall clock of all code in this process ahead, the brokers' clients included. Timers keep their lengths. */
export function skewClock(aheadMs: number): void {
  const TrueDate = Date
  const now = (): number => TrueDate.now() + aheadMs
  globalThis.Date = new Proxy(TrueDate, {
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length === 0 ? [now()] : args, newTarget) as Date,
    get: (target, name): unknown => (name === 'now' ? now : Reflect.get(target, name)),
  })
}
