import { seededRandom } from './random.js'

/** They differ in each part, from the year to the millisecond, and in the day of the week. */
const TIMES = [Date.UTC(2025, 1, 3, 4, 5, 6, 7), Date.UTC(2027, 7, 21, 19, 38, 47, 856)]
const LOCALES = ['en-US', 'de-DE']

type Restore = () => void

/**
 * Runs the application's code with a clock, a `Math.random` and a locale that depend only on the number of the run. So
 * one run gives the same on every day and machine, and what two runs disagree on does not come from the payload.
 */
export function inRun<T>(run: number, work: () => T): T {
  const time = TIMES[run % TIMES.length] as number
  const now = (): number => time
  const random = seededRandom(run)
  const localized = (owner: object, name: string): Restore => {
    const method = Reflect.get(owner, name) as (locale: unknown, options: unknown) => string
    return replace(owner, name, function (this: unknown, locale: unknown, options: unknown) {
      return method.call(this, locale ?? LOCALES[run % LOCALES.length], options)
    })
  }
  const restores = [
    replace(Math, 'random', random),
    localized(Number.prototype, 'toLocaleString'),
    ...['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'].map((name) => localized(Date.prototype, name)),
    replace(
      globalThis,
      'Date',
      new Proxy(Date, {
        get: (target, key) => (key === 'now' ? now : (Reflect.get(target, key) as unknown)),
        apply: (target) => String(new target(time)),
        construct: (target, args, subclass) =>
          Reflect.construct(target, args.length === 0 ? [time] : args, subclass) as object,
      }),
    ),
  ]
  try {
    return work()
  } finally {
    for (const restore of restores) restore()
  }
}

/** Code that reads a local time must answer alike on each machine. */
export async function inUtc<T>(work: () => Promise<T>): Promise<T> {
  const { TZ } = process.env
  process.env.TZ = 'UTC'
  try {
    return await work()
  } finally {
    if (TZ === undefined) delete process.env.TZ
    else process.env.TZ = TZ
  }
}

function replace(owner: object, name: string, value: unknown): Restore {
  const original: unknown = Reflect.get(owner, name)
  Reflect.set(owner, name, value)
  return () => void Reflect.set(owner, name, original)
}
