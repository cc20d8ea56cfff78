/** One private broker with a listener for each way of connecting, and an authorizer. */
import { pbkdf2Sync, randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { connect } from 'node:net'
import { createCertificates, freePort, startServer, type Certificates, type Server } from '@waybill/lab'
import kafkajs from 'kafkajs'

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, Kafka, logLevel, ResourcePatternTypes } = kafkajs

/** Every account's. */
export const PASSWORD = 'p@ss/w%41:#?ü€-hunter2'
/** After this long, the broker hangs up on a SASL session that was not renewed. */
export const SESSION_MS = 6000

const LISTENERS = { tls: 'SSL', mutual: 'SSL', sasl: 'SASL_SSL', clear: 'SASL_PLAINTEXT' }
const MODULES = 'org.apache.kafka.common.security'

type Operation = keyof typeof AclOperationTypes

export interface SecureKafka {
  readonly server: Server
  readonly certificates: Certificates
  /** `host:port` of each listener. `open` has neither TLS nor SASL. */
  readonly hosts: Record<keyof typeof LISTENERS | 'open', string>
  /** Lets an account do this to the topics and groups whose names start with `prefix`. */
  allow(user: string, prefix: string, operations: Partial<Record<'TOPIC' | 'GROUP', Operation[]>>): Promise<void>
  topics(): Promise<string[]>
  stop(): Promise<void>
}

/** `admin` may do anything, by any mechanism. `deployer` and `worker` have PLAIN, and may do nothing yet. */
export async function startSecureKafka(): Promise<SecureKafka> {
  const certificates = await createCertificates()
  const host = async (): Promise<string> => `127.0.0.1:${await freePort()}`
  const hosts = { tls: await host(), mutual: await host(), sasl: await host(), clear: await host() }
  const server = await startServer('kafka', { configuration: configurationOf(hosts, certificates) })
  const open = `127.0.0.1:${server.port}`
  await addScramUser(server.port, 'admin', 256)
  await addScramUser(server.port, 'admin', 512)

  async function asAdmin<T>(work: (admin: kafkajs.Admin) => Promise<T>): Promise<T> {
    const admin = new Kafka({ brokers: [open], connectionTimeout: 10_000, logLevel: logLevel.NOTHING }).admin()
    await admin.connect()
    return work(admin).finally(() => admin.disconnect())
  }

  return {
    server,
    certificates,
    hosts: { ...hosts, open },
    async allow(user, resourceName, operations) {
      const acl = (['TOPIC', 'GROUP'] as const).flatMap((type) =>
        (operations[type] ?? []).map((operation) => ({
          resourceType: AclResourceTypes[type],
          resourceName,
          resourcePatternType: ResourcePatternTypes.PREFIXED,
          principal: `User:${user}`,
          host: '*',
          operation: AclOperationTypes[operation],
          permissionType: AclPermissionTypes.ALLOW,
        })),
      )
      await asAdmin((admin) => admin.createAcls({ acl }))
    },
    topics: () => asAdmin((admin) => admin.listTopics()),
    async stop() {
      await server.stop()
      await certificates.remove()
    },
  }
}

function configurationOf(hosts: Record<string, string>, { server, authority }: Certificates): string {
  const listeners = Object.entries(hosts).map(([name, host]) => `${name.toUpperCase()}://${host}`)
  const users = ['admin', 'deployer', 'worker'].map((user) => `user_${user}="${PASSWORD}"`).join(' ')
  const plain = `${MODULES}.plain.PlainLoginModule required ${users};`
  const scram = `${MODULES}.scram.ScramLoginModule required;`
  const properties = {
    listeners: listeners.join(),
    'advertised.listeners': listeners.join(),
    'listener.security.protocol.map': Object.entries(LISTENERS)
      .map(([name, protocol]) => `${name.toUpperCase()}:${protocol}`)
      .join(),
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.key': server.key,
    'ssl.keystore.certificate.chain': server.cert,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.certificates': authority.cert,
    'listener.name.mutual.ssl.client.auth': 'required',
    'listener.name.sasl.sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER',
    'listener.name.sasl.plain.sasl.jaas.config': plain,
    'listener.name.sasl.scram-sha-256.sasl.jaas.config': scram,
    'listener.name.sasl.scram-sha-512.sasl.jaas.config': scram,
    'listener.name.sasl.oauthbearer.sasl.jaas.config': `${MODULES}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="admin";`,
    'listener.name.clear.sasl.enabled.mechanisms': 'PLAIN',
    'listener.name.clear.plain.sasl.jaas.config': plain,
    'connections.max.reauth.ms': String(SESSION_MS),
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users': 'User:ANONYMOUS;User:CN=waybill-client;User:admin',
    // Kafka's default, which the lab turns off.
    'auto.create.topics.enable': 'true',
  }
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return Object.entries(properties)
    .map(([key, value]) => `${key}=${value.replace(/[^ -~]/g, escape)}`)
    .join('\n')
}

/** Sends AlterUserScramCredentials, which kafkajs lacks. */
async function addScramUser(port: number, name: string, bits: 256 | 512): Promise<void> {
  const iterations = 4096
  const salt = randomBytes(16)
  const salted = pbkdf2Sync(PASSWORD, salt, iterations, bits / 8, `sha${bits}`)
  const compact = (bytes: Buffer): number[] => [bytes.length + 1, ...bytes]
  const int32 = (value: number): number[] => [0, 0, value >> 8, value & 0xff]
  const header = [0, 51, 0, 0, ...int32(1), 0xff, 0xff, 0]
  const upsertion = [
    ...compact(Buffer.from(name)),
    bits / 256,
    ...int32(iterations),
    ...compact(salt),
    ...compact(salted),
    0,
  ]
  const request = [...header, 1, 2, ...upsertion, 0]
  const socket = connect(port, '127.0.0.1')
  socket.write(Buffer.from([...int32(request.length), ...request]))
  const [reply] = (await once(socket, 'data')) as [Buffer]
  socket.destroy()
  const errorCode = reply.readInt16BE(reply.indexOf(name) + name.length)
  if (errorCode !== 0) throw new Error(`Kafka refused the SCRAM user with error ${errorCode}.`)
}
