/** Private brokers with two accounts, of which one can lose its right to send. */
import { writeFile } from 'node:fs/promises'
import { freePort, startServer } from '@waybill/lab'
import kafkajs from 'kafkajs'
import { onTestFinished } from 'vitest'
import { Iam } from '../brokers/sqs/stand-in/iam.js'
import { StandIn } from '../brokers/sqs/stand-in/stand-in.js'
import { withKafka } from '../support/broker-admin.js'
import type { BrokerName } from '../support/targets.js'
import { until } from '../support/wait.js'

/** RabbitMQ's limit on a message is the server's, and is set when it starts. */
export const RABBITMQ_MAX_BYTES = 200_000

/** One test's URLs of a broker, and its switch for the second account's rights. */
export interface Access {
  /** For the account whose rights never change. */
  readonly url: string
  /** For the account whose rights `allowSends` sets. */
  readonly limitedUrl: string
  allowSends(allowed: boolean): Promise<unknown>
}

export interface BrokerWithAccounts {
  readonly url: string
  /** The same broker, as `localhost` and with another account and password. */
  readonly aliasUrl: string
  /** RabbitMQ's second virtual host. */
  readonly neighbourUrl?: string
  access(namespace: string): Promise<Access>
  stop(): Promise<void>
}

const asLocalhost = (url: string): string => url.replace('127.0.0.1', 'localhost')

async function kafka(): Promise<BrokerWithAccounts> {
  const host = `127.0.0.1:${await freePort()}`
  const users = 'user_first="one" user_second="two"'
  const configuration = [
    `listeners=LOGIN://${host}`,
    `advertised.listeners=LOGIN://${host}`,
    'listener.security.protocol.map=LOGIN:SASL_PLAINTEXT',
    'listener.name.login.sasl.enabled.mechanisms=PLAIN',
    `listener.name.login.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required ${users};`,
    'authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users=User:ANONYMOUS',
    'allow.everyone.if.no.acl.found=true',
  ].join('\n')
  const server = await startServer('kafka', { configuration })
  const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs
  const limitedUrl = `kafka://second:two@${host}`

  function allowSends(namespace: string, allowed: boolean): Promise<void> {
    const topics = {
      resourceType: AclResourceTypes.TOPIC,
      resourceName: namespace,
      resourcePatternType: ResourcePatternTypes.PREFIXED,
      principal: 'User:second',
      host: '*',
    }
    const grant = { ...topics, operation: AclOperationTypes.ALL, permissionType: AclPermissionTypes.ALLOW }
    const denial = { ...topics, operation: AclOperationTypes.WRITE, permissionType: AclPermissionTypes.DENY }
    return withKafka(server.url, async (admin) => {
      await (allowed ? admin.deleteAcls({ filters: [denial] }) : admin.createAcls({ acl: [grant, denial] }))
      await until('the ACL', async () => (await admin.describeAcls(denial)).resources.length === (allowed ? 0 : 1))
    })
  }
  return {
    url: server.url,
    aliasUrl: asLocalhost(`kafka://first:one@${host}`),
    access: (namespace) =>
      Promise.resolve({ url: server.url, limitedUrl, allowSends: (allowed) => allowSends(namespace, allowed) }),
    stop: () => server.stop(),
  }
}

async function rabbitmq(): Promise<BrokerWithAccounts> {
  const server = await startServer('rabbitmq', { configuration: `max_message_size = ${RABBITMQ_MAX_BYTES}` })
  const permit = (vhost: string, write: string): Promise<string> =>
    server.admin('set_permissions', '--vhost', vhost, 'second', '.*', write, '.*')
  await Promise.all([server.admin('add_user', 'second', 'two'), server.admin('add_vhost', 'other')])
  await Promise.all([permit('/', '.*'), permit('other', '.*')])
  const limitedUrl = `amqp://second:two@127.0.0.1:${server.port}`
  const allowSends = (allowed: boolean): Promise<unknown> => permit('/', allowed ? '.*' : '^$')
  return {
    url: server.url,
    aliasUrl: asLocalhost(limitedUrl),
    neighbourUrl: `${limitedUrl}/other`,
    access: () => Promise.resolve({ url: server.url, limitedUrl, allowSends }),
    stop: () => server.stop(),
  }
}

async function nats(): Promise<BrokerWithAccounts> {
  const configOf = (allowed: boolean): string => {
    const permissions = { publish: { allow: ['>'], deny: allowed ? [] : ['waybill.>'] } }
    const users = [
      { user: 'first', password: 'one' },
      { user: 'second', password: 'two', permissions },
    ]
    return `authorization: ${JSON.stringify({ users, timeout: 30 })}\n`
  }
  const server = await startServer('nats', { configuration: configOf(true) })
  const [url, limitedUrl] = ['first:one', 'second:two'].map((login) => `nats://${login}@127.0.0.1:${server.port}`) as [
    string,
    string,
  ]
  const reloads = async (): Promise<number> => (await server.logs()).split('Reloaded server configuration').length

  async function allowSends(allowed: boolean): Promise<void> {
    const [, file] = /Using configuration file: (\S+)/.exec(await server.logs()) ?? []
    if (file === undefined) throw new Error('The NATS server did not log its configuration file.')
    const before = await reloads()
    await writeFile(file, configOf(allowed))
    await server.signal('SIGHUP')
    await until('NATS to reload', async () => (await reloads()) > before)
  }
  return {
    url,
    aliasUrl: asLocalhost(limitedUrl),
    access: () => Promise.resolve({ url, limitedUrl, allowSends }),
    stop: () => server.stop(),
  }
}

/** Puts a proxy in front of the emulator at `url` until the test ends, and gives the URL that leads through the proxy. */
export async function standInFor(url: string): Promise<{ aws: StandIn; url: string }> {
  const [login = '', endpoint = ''] = url.split('endpoint=')
  const aws = await new StandIn(endpoint).listen()
  onTestFinished(() => aws.close())
  return { aws, url: `${login}endpoint=${aws.endpoint}` }
}

async function sqs(): Promise<BrokerWithAccounts> {
  const server = await startServer('sqs')
  const asSecond = (url: string): string => url.replace('dummy:dummy', 'second:two')
  const mayOnlyLook = new Iam([{ Action: ['sqs:GetQueueUrl', 'sqs:GetQueueAttributes'], Resource: '*' }])
  return {
    url: server.url,
    aliasUrl: asLocalhost(asSecond(server.url)),
    async access() {
      const { aws, url } = await standInFor(server.url)
      const denying: StandIn['gate'] = (request, body) =>
        request.headers.authorization?.includes('Credential=second/') ? mayOnlyLook.gate(request, body) : undefined
      const allowSends = (allowed: boolean): Promise<void> => {
        aws.gate = allowed ? undefined : denying
        return Promise.resolve()
      }
      return { url, limitedUrl: asSecond(url), allowSends }
    },
    stop: () => server.stop(),
  }
}

export const startWithAccounts: Record<BrokerName, () => Promise<BrokerWithAccounts>> = { kafka, rabbitmq, nats, sqs }
