import { join } from 'node:path'
import { host } from '../catalog.js'
import { motoRelease } from '../chosen-versions.js'
import { install } from './install.js'
import type { Recipe } from './recipe.js'
import { run, which } from './run.js'

/**
 * moto serves each request in a thread and takes no lock to receive, so two receivers can get one message. With a long
 * switch interval, Python lets a thread run until it waits.
 */
const SERVER = 'import sys; sys.setswitchinterval(60); from moto.server import main; main()'

/** The AWS emulator moto, from PyPI, in a virtual environment. It keeps nothing on disk, so a restart empties it. */
export const moto: Recipe = async ({ version, ports }, progress) => {
  const release = motoRelease(version) ?? version
  const home = await install({ name: 'moto', version: release }, progress, async (prefix) => {
    const python = which('python3')
    if (!python) throw new Error('it needs python3 on PATH.')
    await run({ file: python, args: ['-m', 'venv', prefix] })
    // The extra "server" would bring what every other AWS service needs, which is several times as much.
    const packages = [`moto[sqs,sns]==${release}`, 'flask', 'flask-cors']
    await run({ file: join(prefix, 'bin/pip'), args: ['install', '--quiet', '--no-compile', ...packages] })
  })
  const args = ['-c', SERVER, '--host', host, '--port', String(ports.client)]
  return [{ file: join(home, 'bin/python'), args, env: { AWS_EC2_METADATA_DISABLED: 'true' } }]
}
