import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { host } from '../catalog.js'
import { fauxqsProgram } from '../fauxqs-program.js'
import { install } from './install.js'
import type { Recipe } from './recipe.js'
import { run } from './run.js'
import { node } from './tools.js'

/** The SQS and SNS emulator fauxqs, from npm. */
export const sqs: Recipe = async ({ directory, dataDirectory, version, ports }, progress) => {
  const file = await node(progress)
  const home = await install({ name: 'fauxqs', version }, progress, async (prefix) => {
    await writeFile(join(prefix, 'package.json'), JSON.stringify({ dependencies: { fauxqs: version } }))
    const args = ['install', '--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund', '--no-engine-strict']
    await run({ file: 'npm', args, cwd: prefix })
  })
  const args = [
    '--input-type=module',
    '--eval',
    fauxqsProgram,
    host,
    String(ports.client),
    dataDirectory ?? join(directory, 'data'),
  ]
  return [{ file, args, cwd: home, env: { AWS_EC2_METADATA_DISABLED: 'true', NODE_OPTIONS: '' } }]
}
