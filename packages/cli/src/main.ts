#!/usr/bin/env node
import { redactorFor, visibleLines } from '@waybill/conformance/report'
import { messageOf } from '@waybill/core/transport'
import { Command, CommanderError } from 'commander'
import { addCompare } from './compare.js'
import { addConformance } from './conformance.js'
import { EXIT } from './exit.js'
import { readPackageFile } from './package-file.js'

const redact = redactorFor(process.argv)
// Commander repeats an argument that it does not know, and that can be a URL with its password.
const complain = (text: string): void => void process.stderr.write(visibleLines(redact(text)))

// A reader that has seen enough, such as `head`, must not end a run before it has cleaned up.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error
  })
}

const program = new Command('waybill')
  .description('Commands and events over Kafka, RabbitMQ, NATS JetStream and SQS/SNS')
  .version((JSON.parse(readPackageFile('package.json')) as { version: string }).version)
  .addHelpText('after', '\nExample:\n  waybill conformance nats://localhost:4222 --report reports')
  .configureOutput({ outputError: complain })
  .showHelpAfterError('Add --help for the usage.')
  .exitOverride()
addConformance(program)
addCompare(program)

try {
  await program.parseAsync()
} catch (error) {
  if (!(error instanceof CommanderError)) complain(`error: ${messageOf(error)}\n`)
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : EXIT.unable
}

// A case that failed may have left a socket or a timer, which would hang the user's CI.
process.stdout.write('', () => process.stderr.write('', () => process.exit()))
