import { messageOf } from '@waybill/core/internal'
import { readFile, rename, rm, writeFile } from 'node:fs/promises'
import { z } from 'zod'
import { CliError } from '../errors.js'
import { history, identityOf, type History } from './history.js'
import { storedForm } from './shapes/stored.js'

const FORMAT = 1
const WIDTH = 110
const ABOUT = 'Written by "waybill contracts snapshot", and read by "waybill contracts check". Commit it.'
const RESTORE = 'Restore it from version control, since a new one would forget the earlier versions.'

const header = z.object({ waybillContracts: z.int().min(1) })

const snapshot = z.strictObject({
  waybillContracts: z.literal(FORMAT),
  about: z.string().optional(),
  contracts: z
    .array(history)
    .refine((all) => new Set(all.map(identityOf)).size === all.length, 'a contract is there twice'),
})

/** `undefined` if there is no such file. */
export async function readSnapshot(file: string): Promise<History[] | undefined> {
  const invalid = (problem: string): CliError => new CliError('SNAPSHOT_INVALID', `${file} ${problem}`)
  let text: string
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file))
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined
    throw invalid(`cannot be read as UTF-8 text: ${messageOf(error)}`)
  }
  if (/^(<{7}|>{7})( |$)/m.test(text)) {
    throw invalid(
      'has a merge conflict. Take the file of the branch that you merge into, and run "waybill contracts snapshot" again.',
    )
  }
  try {
    const json: unknown = JSON.parse(text)
    const format = header.safeParse(json).data?.waybillContracts
    if (format === undefined) throw invalid('is not a snapshot of contracts. Name the right file with --file.')
    if (format > FORMAT)
      throw invalid(`has format ${format}, and this release reads format ${FORMAT}. Upgrade Waybill.`)
    const { data, error } = snapshot.safeParse(json)
    if (data !== undefined) return data.contracts
    const [{ path, message }] = error.issues as [z.core.$ZodIssue]
    throw invalid(`is damaged at ${z.core.toDotPath(path) || 'its top'}: ${message}. ${RESTORE}`)
  } catch (error) {
    throw error instanceof CliError ? error : invalid(`is damaged: ${messageOf(error)}. ${RESTORE}`)
  }
}

/** Replaces the file in one step, so that a failure leaves the earlier versions. */
export async function writeSnapshot(file: string, histories: readonly History[]): Promise<void> {
  const temporary = `${file}.${process.pid}.tmp`
  try {
    await writeFile(temporary, textOf(histories))
    await rename(temporary, file)
  } catch (error) {
    await rm(temporary, { force: true })
    throw new CliError('USAGE', `Cannot write ${file}: ${messageOf(error)}`)
  }
}

function textOf(histories: readonly History[]): string {
  const contracts = histories.toSorted((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1))
  const stored = contracts.map((contract) => ({
    ...contract,
    versions: contract.versions.map((version) => ({
      ...version,
      messages: Object.fromEntries(
        Object.entries(version.messages).map(([label, each]) => [label, { ...each, schema: storedForm(each.schema) }]),
      ),
    })),
  }))
  return `${layOut({ waybillContracts: FORMAT, about: ABOUT, contracts: stored }, '')}\n`
}

/** JSON with a line for each field and each sample, so that a reviewer can read a diff. */
function layOut(value: unknown, indent: string, parent?: string, key?: string): string {
  const line = JSON.stringify(value)
  const isData =
    parent === 'samples' ||
    (parent === 'gives' && Array.isArray(value)) ||
    (Array.isArray(value) && (key === 'accepts' || key === 'refuses'))
  if (typeof value !== 'object' || value === null || isData || indent.length + line.length <= WIDTH) return line
  const [inner, isList] = [`${indent}  `, Array.isArray(value)]
  const lines = Object.entries(value)
    .filter(([, each]) => each !== undefined)
    .map(([name, each]) => `${inner}${isList ? '' : `${JSON.stringify(name)}: `}${layOut(each, inner, key, name)}`)
  return `${isList ? '[' : '{'}\n${lines.join(',\n')}\n${indent}${isList ? ']' : '}'}`
}
