/**
 * A disk of a server's own: an ext4 image in its directory, on a loop device. A kill leaves the page cache alone, but the
 * image holds only what was written back, so a copy of it is what a power cut would leave.
 */
import { existsSync } from 'node:fs'
import { chmod, mkdir, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { Instance } from './instance.js'
import { run, which } from './native/run.js'

/** The contents of a server's files around a power cut, each joined into one buffer. */
export interface PowerCut {
  /** As the server had written them. */
  readonly written: Buffer
  /** As the disk had them. */
  readonly kept: Buffer
}

type Place = Pick<Instance, 'directory'>

/** The image is sparse, so it takes only what is written. */
const diskBytes = 1024 ** 3
const copyAttempts = 20

const imageOf = ({ directory }: Place): string => join(directory, 'disk.img')
const mountPointOf = ({ directory }: Place): string => join(directory, 'disk')
const ballastOf = (place: Place): string => join(mountPointOf(place), 'ballast')

/** A folder below the mount point, since Kafka takes `lost+found` for a damaged topic. */
export const dataDirectoryOf = (place: Place): string => join(mountPointOf(place), 'data')

/** Why this machine cannot give a server a disk of its own, if it cannot. */
export function whyNoDisks(): string | undefined {
  if (process.platform !== 'linux' || process.getuid?.() !== 0) return 'a disk of its own takes Linux and root'
  if (!existsSync('/dev/loop-control')) return 'this machine has no loop devices'
  const missing = ['mkfs.ext4', 'mount', 'fallocate'].find((program) => which(program) === undefined)
  return missing && `${missing} is not on PATH`
}

export async function createDisk(place: Place): Promise<void> {
  const reason = whyNoDisks()
  if (reason !== undefined) throw new Error(`The lab cannot make a disk: ${reason}.`)
  await mkdir(mountPointOf(place))
  // With no blocks reserved for root, the disk is full for every user at once.
  await run({ file: 'mkfs.ext4', args: ['-q', '-m', '0', imageOf(place), `${diskBytes / 1024}k`] })
  await mount(place)
  await mkdir(dataDirectoryOf(place))
  // A server in a container has a user of its own.
  await chmod(dataDirectoryOf(place), 0o777)
}

/** Unmounts the disk, which frees its loop device. Does nothing if none is mounted. */
export async function unmountDisk(place: Place): Promise<void> {
  const mounted = await stat(mountPointOf(place)).catch(() => undefined)
  if (mounted === undefined || mounted.dev === (await stat(place.directory)).dev) return
  await run({ file: 'umount', args: ['--lazy', mountPointOf(place)] })
}

/** Writes back all that the page cache holds for this disk. */
export async function syncDisk(place: Place): Promise<void> {
  await run({ file: 'sync', args: ['-f', mountPointOf(place)] })
}

/** Drops what has not reached the disk. The server must be dead. */
export async function dropUnsynced(place: Place): Promise<PowerCut> {
  const copy = `${imageOf(place)}.copy`
  await commitJournal(place)
  await copyAtRest(imageOf(place), copy)
  const written = await contentsOf(dataDirectoryOf(place))
  await unmountDisk(place)
  await rename(copy, imageOf(place))
  await mount(place)
  return { written, kept: await contentsOf(dataDirectoryOf(place)) }
}

/** Takes all free space, as another program on the machine might. */
export async function fillDisk(place: Place): Promise<void> {
  // No file can be as large as its disk, and ext4 keeps what it had allocated when it ran out.
  const command = { file: 'fallocate', args: ['-l', String(diskBytes), ballastOf(place)], env: { LC_ALL: 'C' } }
  await run(command).catch((error: unknown) => {
    if (!String(error).includes('No space left')) throw error
  })
}

export function freeDisk(place: Place): Promise<void> {
  return rm(ballastOf(place))
}

async function mount(place: Place): Promise<void> {
  await run({ file: 'mount', args: ['-o', 'loop,noinit_itable', imageOf(place), mountPointOf(place)] })
}

/**
 * ext4 commits its journal every five seconds, which saves new names and renamed files but not appended data. Doing so
 * now makes every cut fall just after a commit, where a server's files disagree the most.
 */
async function commitJournal(place: Place): Promise<void> {
  const file = await open(join(mountPointOf(place), 'commit'), 'w')
  try {
    await file.write('now')
    await file.sync()
  } finally {
    await file.close()
  }
}

/** A copy during which the kernel wrote back would mix two moments, which no power cut does. */
async function copyAtRest(image: string, copy: string): Promise<void> {
  const changedAt = async (): Promise<bigint> => (await stat(image, { bigint: true })).mtimeNs
  for (let attempt = 0; attempt < copyAttempts; attempt++) {
    const before = await changedAt()
    await run({ file: 'cp', args: ['--sparse=always', image, copy] })
    if ((await changedAt()) === before) return
  }
  throw new Error(`${image} changed during each of ${copyAttempts} copies.`)
}

async function contentsOf(directory: string): Promise<Buffer> {
  const contents: Buffer[] = []
  for (const name of await readdir(directory, { recursive: true })) {
    const path = join(directory, name)
    const file = await stat(path)
    // Each of Kafka's indexes is a hole of 10 MiB, with no message in it.
    if (file.isFile() && file.size - file.blocks * 512 < 8 * 1024 ** 2) contents.push(await readFile(path))
  }
  return Buffer.concat(contents)
}
