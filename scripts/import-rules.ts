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
  'bus',
]

/** A client is imported by the source of one package. */
const CLIENT_OWNERS = new Map([
  ['kafkajs', 'kafka'],
  ['amqplib', 'rabbitmq'],
  ['nats', 'nats'],
  ['@aws-sdk/client-sqs', 'sqs'],
  ['@aws-sdk/client-sns', 'sqs'],
])

/** The workspace packages that each may import. Any other imports only the core. */
const WORKSPACE_IMPORTS = new Map([
  ['core', []],
  ['lab', []],
  ['connect', ['core', 'memory', 'kafka', 'rabbitmq', 'nats', 'sqs']],
  ['conformance', ['core', 'connect', 'memory', 'kafka', 'rabbitmq', 'nats', 'sqs', 'postgres']],
  ['testing', ['core', 'memory']],
  ['cli', ['core', 'connect', 'conformance']],
])

/** What is wrong with `packages/NAME/src/...` importing `specifier`, if anything. */
export function violation(file: string, specifier: string): string | undefined {
  const [, owner = '', , layer = ''] = file.split('/')
  if (specifier.startsWith('.')) {
    const [, target, , targetLayer = ''] = posix.join(posix.dirname(file), specifier).split('/')
    if (target !== owner) return 'a relative import leaves its package'
    if (owner !== 'core' || !CORE_LAYERS.includes(layer)) return undefined
    const allowed = CORE_LAYERS.slice(0, CORE_LAYERS.indexOf(layer) + 1)
    return allowed.includes(targetLayer) ? undefined : `${layer} may import only from ${allowed.join(', ')}`
  }
  const [scope = '', name = ''] = specifier.split('/')
  if (scope === 'waybill') return 'a package imports @waybill/NAME, not the bundle'
  if (scope === '@waybill') {
    return (WORKSPACE_IMPORTS.get(owner) ?? ['core']).includes(name) ? undefined : `${owner} may not import ${name}`
  }
  const clientOwner = CLIENT_OWNERS.get(scope.startsWith('@') ? `${scope}/${name}` : scope) ?? owner
  return clientOwner === owner ? undefined : `only the ${clientOwner} package imports this client`
}
