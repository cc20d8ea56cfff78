import type { StandardSchemaV1 } from '@standard-schema/spec'
import { z } from 'zod'
import { WaybillError, type ErrorCode } from '../../support/errors.js'
import { checkOptions, duration } from '../../support/options.js'
import type { Timing } from '../spi/timing.js'
import { tlsSchema, type TlsOptions } from './tls.js'
import { hostSchema, parseBrokerUrl, splitHosts, type BrokerUrl } from './url.js'

/** The options that an adapter can leave to {@link defineOptions}, after their check. */
export interface SharedSettings {
  /** At least one, each as `host` or `host:port`. From a list, a string with commas, or a URL of the adapter's schemes. */
  readonly hosts: readonly string[]
  /** From `boolean | TlsOptions`. `undefined`: no TLS. */
  readonly tls: TlsOptions | undefined
}

/** What {@link defineOptions} takes. `refuse` throws an error that names the transport and the problem. */
export interface OptionsDefinition<Own, Shared extends keyof SharedSettings, Settings> {
  /** The transport's `name`, for errors. */
  readonly transport: string
  /** Which options it takes besides its own and `TimingOptions`. Default: none. */
  readonly shared?: readonly Shared[]
  /**
   * A synchronous Standard Schema, such as zod's, of the adapter's own options. It must refuse those that it does not
   * know. Default: there are none.
   */
  readonly schema?: StandardSchemaV1<unknown, Own>
  /** The names in `clientOptions` that the adapter must control, each with what to do instead. Default: none. */
  readonly reservedClientOptions?: Readonly<Record<string, string>>
  /** Runs when each option is valid, for rules that span several and for defaults that depend on others. */
  readonly finish?: (
    options: Own & Timing & Pick<SharedSettings, Shared>,
    refuse: (problem: string) => never,
  ) => Settings
  /** How a URL turns into options. Its hosts and its parameters for timing and TLS are taken care of. */
  readonly url?: {
    /** The schemes that turn TLS on, the usual one first. Default: any of `caFile`, `certFile`, `keyFile` and `servername` does. */
    readonly tlsScheme?: string | readonly string[]
    /** The schemes without TLS. Any scheme that is in neither list is refused. Default: any, but none in `hosts`. */
    readonly plainSchemes?: readonly string[]
    /** Renames the parameters that the broker's own tools write, before they are read. Default: none is renamed. */
    readonly translate?: (url: BrokerUrl, refuse: (problem: string) => never) => BrokerUrl['query']
    /** The adapter's own parameters. Any other is refused. Default: none. */
    readonly parameters?: readonly string[] | ((name: string) => boolean)
    /**
     * The adapter's own options. `url.query` holds only its own parameters. If the URL was given as `hosts`, `beside` has
     * the other options, not yet checked. Default: those parameters.
     */
    readonly options?: (
      url: BrokerUrl,
      refuse: (problem: string) => never,
      beside: Readonly<Record<string, unknown>>,
    ) => object
  }
}

/** The two ways to a transport's settings: its checked options, with their defaults. No error repeats a value. */
export interface SettingsParsers<Settings> {
  /** Throws `INVALID_OPTIONS`, or `INVALID_URL` for a URL in `hosts`. */
  readonly parseSettings: (options: unknown) => Settings
  /** Throws `INVALID_URL`. */
  readonly settingsFromUrl: (url: BrokerUrl) => Settings
}

const TIMING = {
  connectTimeoutMs: duration.default(5000),
  requestTimeoutMs: duration.default(10_000),
  sendTimeoutMs: duration.default(30_000),
  leaseMs: z.int().min(1000).max(1_800_000).default(30_000),
}

const SHARED = { hosts: z.array(hostSchema).min(1, 'name at least one host'), tls: tlsSchema }

const TLS_PARAMETERS = ['caFile', 'certFile', 'keyFile', 'servername']

/** Makes the parsers of an adapter's options, so that timing, hosts and TLS are checked alike on every broker. */
export function defineOptions<
  Own = object,
  Shared extends keyof SharedSettings = never,
  Settings = Own & Timing & Pick<SharedSettings, Shared>,
>(definition: OptionsDefinition<Own, Shared, Settings>): SettingsParsers<Settings> {
  const { transport, schema = z.strictObject({}), reservedClientOptions, finish } = definition
  const { tlsScheme = [], plainSchemes, translate, parameters = [], options } = definition.url ?? {}
  const tlsSchemes = [tlsScheme].flat()
  const refuseUrl = refuser('INVALID_URL', `${transport} URL`)
  const shared: readonly (keyof SharedSettings)[] = definition.shared ?? []
  const sharedShape = { ...TIMING, ...Object.fromEntries(shared.map((name) => [name, SHARED[name]])) }
  const sharedSchema = z.object(sharedShape)

  function parse(given: unknown, refuse: (problem: string) => never): Settings {
    if (!isRecord(given)) return refuse('Expected an object')
    const misuses = reservedClientOptions ? clientOptionProblems(given.clientOptions, reservedClientOptions) : []
    if (misuses.length > 0) refuse(misuses.join('; '))
    const common = checkOptions(sharedSchema, given)
    const own = checkOptions<unknown>(schema, split(given, (name) => Object.hasOwn(sharedShape, name)).rest)
    const problems = [...common.problems, ...own.problems]
    if (problems.length > 0) refuse(problems.join('; '))
    const settings = { ...(own.value as Own), ...common.value } as Own & Timing & Pick<SharedSettings, Shared>
    return finish === undefined ? (settings as Settings) : finish(settings, refuse)
  }

  function checkScheme({ scheme }: BrokerUrl): void {
    const known = [...(plainSchemes ?? []), ...tlsSchemes]
    if (!known.includes(scheme)) refuseUrl(`Its scheme must be one of ${known.map((each) => `${each}://`).join(', ')}`)
  }

  function optionsOf(url: BrokerUrl, beside: Record<string, unknown> = {}): Record<string, unknown> {
    const timing = split(translate?.(url, refuseUrl) ?? url.query, (name) => Object.hasOwn(TIMING, name))
    const tls = split(timing.rest, (name) => shared.includes('tls') && TLS_PARAMETERS.includes(name))
    const own = split(tls.rest, typeof parameters === 'function' ? parameters : (name) => parameters.includes(name))
    const unknown = Object.keys(own.rest).map((name) => `"${name}"`)
    if (unknown.length > 0) refuseUrl(`It takes no parameter ${unknown.join(', ')}`)

    const files = Object.entries(tls.picked).map(([name, value]) => [name, String(value)] as const)
    const secure = tlsSchemes.length === 0 ? files.length > 0 : tlsSchemes.includes(url.scheme)
    if (!secure && files[0]) refuseUrl(`${files[0][0]} needs TLS: use ${String(tlsSchemes[0])}://`)
    return {
      ...(options === undefined ? own.picked : options({ ...url, query: own.picked }, refuseUrl, beside)),
      ...timing.picked,
      ...(shared.includes('hosts') && { hosts: url.hosts }),
      ...(secure && { tls: Object.fromEntries(files) }),
    }
  }

  /** Turns `hosts` into a list. A URL there brings its options, which those beside it override. */
  function withHosts(given: unknown): unknown {
    if (!isRecord(given) || !shared.includes('hosts')) return given
    const entries: unknown[] = [given.hosts].flat()
    if (entries.length === 0 || entries.some((entry) => typeof entry !== 'string')) return given
    const list = entries.join()
    if (!list.includes('://')) return { ...given, hosts: splitHosts(list) }
    const url = parseBrokerUrl(list)
    checkScheme(url)
    const fromUrl = optionsOf(url, given)
    if (fromUrl.tls !== undefined && given.tls === false) refuseUrl('It asks for TLS, and the option tls is false')
    const tls = given.tls === true ? {} : given.tls
    return { ...overlay(fromUrl, { ...given, tls }), hosts: url.hosts }
  }

  return {
    parseSettings: (given) =>
      parse(withHosts(given), refuser('INVALID_OPTIONS', `options for the ${transport} transport`)),
    settingsFromUrl(url) {
      if (plainSchemes !== undefined) checkScheme(url)
      return parse(optionsOf(url), refuseUrl)
    },
  }
}

/** Each option of `over` that is set replaces that of `base`. Objects such as `tls` are joined in the same way. */
function overlay(base: Record<string, unknown>, over: Record<string, unknown>): Record<string, unknown> {
  const set = Object.entries(over).filter(([, value]) => value !== undefined)
  const joined = set.map(([name, value]) => {
    const under = base[name]
    return [name, isRecord(under) && isRecord(value) ? overlay(under, value) : value] as const
  })
  return { ...base, ...Object.fromEntries(joined) }
}

function refuser(code: ErrorCode, what: string): (problem: string) => never {
  return (problem) => {
    throw new WaybillError(code, `Invalid ${what}. ${problem}`)
  }
}

function clientOptionProblems(given: unknown, reserved: Readonly<Record<string, string>>): string[] {
  if (given === undefined) return []
  if (!isRecord(given)) return ['clientOptions: expected an object']
  return Object.entries(reserved)
    .filter(([name]) => name in given)
    .map(([name, advice]) => `clientOptions.${name}: is set by Waybill: ${advice}`)
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

function split<T>(
  record: Readonly<Record<string, T>>,
  isPicked: (name: string) => boolean,
): Record<'picked' | 'rest', Record<string, T>> {
  const entries = Object.entries(record)
  return {
    picked: Object.fromEntries(entries.filter(([name]) => isPicked(name))),
    rest: Object.fromEntries(entries.filter(([name]) => !isPicked(name))),
  }
}
