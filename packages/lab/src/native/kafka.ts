import { kafkaJvm } from '@waybill/containers/internal'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { configureKafka } from '../configuration/kafka.js'
import type { Progress } from '../launcher.js'
import { install } from './install.js'
import type { Recipe } from './recipe.js'
import { run } from './run.js'
import { java, maven } from './tools.js'

/** Apache Kafka from its Maven artifacts: one KRaft node that is both broker and controller. */
export const kafka: Recipe = async (instance, progress) => {
  const { directory, version } = instance
  const file = await java(progress)
  const home = await installKafka(version, progress)
  // Without the IPv4 flag, Java listens on an IPv6 socket with a mapped address.
  const jvm = [...kafkaJvm.heap, ...kafkaJvm.performance, '-Djava.net.preferIPv4Stack=true', '-cp', join(home, '*')]

  const { config, format } = await configureKafka(instance)
  if (format) await run({ file, args: [...jvm, 'kafka.tools.StorageTool', ...format] })
  const logging = ['showDateTime=true', 'dateTimeFormat=HH:mm:ss.SSS'].map((it) => `-Dorg.slf4j.simpleLogger.${it}`)
  // Snappy and zstd unpack their native code into the temporary directory, and a killed JVM leaves it there.
  return [{ file, args: [...jvm, ...logging, `-Djava.io.tmpdir=${directory}`, 'kafka.Kafka', config] }]
}

function installKafka(version: string, progress: Progress): Promise<string> {
  return install({ name: 'kafka', version }, progress, async (home) => {
    await writeFile(join(home, 'pom.xml'), pom(version))
    const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies'
    const args = ['--batch-mode', '--quiet', goal, `-DoutputDirectory=${home}`]
    await run({ ...(await maven(progress)), args, cwd: home })
  })
}

const pom = (version: string): string => `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>waybill</groupId><artifactId>lab</artifactId><version>0</version>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${version}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
`
