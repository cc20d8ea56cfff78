import { posix } from 'node:path'

/** A folder of the core imports only from itself and from those before it. */
const CORE_LAYERS = [
  'support',
  'contracts',
  'transport',
  'storage',
  'telemetry',
  'runtime',
  'routing',
  'sending',
  'receiving',
  'operations',
  'migration',
  'requests',
  'bus',
  'entry',
]

/** The adapters that have a client library, each with the names under which it is imported. */
const CLIENTS = new Map([
  ['kafka', /^kafkajs(\/|$)/],
  ['rabbitmq', /^amqplib(\/|$)/],
  ['nats', /^(nats(\/|$)|@nats-io\/)/],
  ['sqs', /^@(aws-sdk|smithy)\//],
])

const ADAPTERS = ['memory', ...CLIENTS.keys()]

/** The subfolders of each adapter that has a client library. */
const ADAPTER_FOLDERS = ['client', 'conformance', 'consuming', 'dead-letters', 'delays', 'sending', 'topology']

/** The workspace packages that each may import. An adapter imports none, and any other package only the core. */
const WORKSPACE_IMPORTS = new Map([
  ['core', []],
  ['lab', ['containers']],
  ['connect', ['core', ...ADAPTERS]],
  ['conformance', ['core', 'connect', 'postgres', ...ADAPTERS]],
  ['testing', ['core', 'memory']],
  ['nestjs', ['core', 'testing']],
  ...['drizzle', 'kysely', 'postgres-js', 'prisma'].map((orm): [string, string[]] => [orm, ['core', 'postgres']]),
  ['operator', ['core', 'conformance']],
  ['ui', ['core', 'operator']],
  ['cli', ['core', 'connect', 'conformance', 'containers', 'operator', 'ui']],
])

/** By the path of each file, `packages/NAME/src/...`, the specifiers that it imports. */
export type Imports = ReadonlyMap<string, readonly string[]>

/** All that breaks a rule, one line each. */
export function problemsOf(imports: Imports): string[] {
  const violations = [...imports].flatMap(([file, specifiers]) =>
    specifiers.flatMap((specifier) => {
      const problem = violation(file, specifier)
      return problem === undefined ? [] : `${file} imports ${specifier}: ${problem}`
    }),
  )
  return [...violations, ...folderProblems([...imports.keys()]), ...circles(imports)]
}

/** What is wrong with `file` importing `specifier`, if anything. Tests and their fixtures may import what they need. */
export function violation(file: string, specifier: string): string | undefined {
  if (/\.(test|fixture)\.ts$/.test(file)) return undefined
  if (specifier.startsWith('.')) return relativeViolation(file, resolve(file, specifier))
  const { owner, folder } = placeOf(file)
  const [scope, name = ''] = specifier.split('/')
  if (scope === 'waybill' || scope === '@waybill') {
    if (isKafkaClient(file)) return "Kafka's client imports nothing of Waybill"
    if (ADAPTERS.includes(owner)) {
      return specifier === 'waybill/transport' ? undefined : 'an adapter imports only waybill/transport'
    }
    if (scope === 'waybill') return 'a package imports @waybill/NAME, not the bundle'
    return (WORKSPACE_IMPORTS.get(owner) ?? ['core']).includes(name) ? undefined : `${owner} may not import ${name}`
  }
  const adapter = [...CLIENTS].find(([, names]) => names.test(specifier))?.[0]
  if (adapter === undefined || (owner === adapter && ['client', 'conformance'].includes(folder))) return undefined
  return `only client/ and conformance/ of the ${adapter} adapter import this client library`
}

function relativeViolation(file: string, target: string): string | undefined {
  const [from, to] = [placeOf(file), placeOf(target)]
  if (from.owner !== to.owner) return 'a relative import leaves its package'
  if (isKafkaClient(file)) return isKafkaClient(target) ? undefined : "Kafka's client imports nothing of its adapter"
  if (isKafkaClient(target) && target !== 'packages/kafka/src/client/index.ts') {
    return "the adapter imports Kafka's client only through client/index.ts"
  }
  if (from.owner !== 'core') return undefined
  const allowed = CORE_LAYERS.slice(0, CORE_LAYERS.indexOf(from.folder) + 1)
  if (allowed.length === 0) return `a file of the core belongs in one of ${CORE_LAYERS.join(', ')}`
  return allowed.includes(to.folder) ? undefined : `${from.folder} may import only from ${allowed.join(', ')}`
}

/** Each subfolder that an adapter lacks, or that the others do not have. */
export function folderProblems(files: readonly string[]): string[] {
  const places = files.map(placeOf)
  return [...CLIENTS.keys()].flatMap((adapter) => {
    const own = new Set(places.filter(({ owner, folder }) => owner === adapter && folder).map(({ folder }) => folder))
    const missing = ADAPTER_FOLDERS.filter((folder) => !own.has(folder))
    const extra = [...own].filter((folder) => !ADAPTER_FOLDERS.includes(folder))
    return [
      ...missing.map((folder) => `packages/${adapter}/src lacks the folder ${folder}`),
      ...extra.map((folder) => `packages/${adapter}/src/${folder} is not one of an adapter's folders`),
    ]
  })
}

/** Circles of imports between files, type-only ones included. Between packages, `WORKSPACE_IMPORTS` allows none. */
export function circles(imports: Imports): string[] {
  const found: string[] = []
  const visited = new Set<string>()
  function visit(file: string, path: readonly string[]): void {
    const start = path.indexOf(file)
    if (start >= 0) found.push(`an import circle: ${[...path.slice(start), file].join(' -> ')}`)
    if (visited.has(file)) return
    visited.add(file)
    for (const specifier of new Set(imports.get(file))) {
      if (specifier.startsWith('.')) visit(resolve(file, specifier), [...path, file])
    }
  }
  for (const file of imports.keys()) visit(file, [])
  return found
}

/** A file's package, and its folder directly under `src`, which is empty if it has none. */
function placeOf(file: string): { owner: string; folder: string } {
  const [, owner = '', , ...rest] = file.split('/')
  return { owner, folder: rest.length > 1 ? (rest[0] ?? '') : '' }
}

function isKafkaClient(file: string): boolean {
  return file.startsWith('packages/kafka/src/client/')
}

function resolve(file: string, specifier: string): string {
  return posix.join(posix.dirname(file), specifier).replace(/\.js$/, '.ts')
}
