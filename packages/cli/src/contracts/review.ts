import { compare, isUnchanged, without } from './compare.js'
import { deployOrderOf, keyOf, ofBoth, type DeployOrder, type Finding } from './finding.js'
import { identityOf, type History, type Version } from './history.js'
import { limitsOf } from './limits.js'
import type { Present } from './present.js'

/** What `check` says of one contract. */
export interface Review extends Pick<History, 'name' | 'kind'> {
  readonly change: 'none' | 'added' | 'changed' | 'removed'
  readonly verdict: 'compatible' | 'breaks' | 'cannot-tell'
  readonly deployOrder: DeployOrder
  readonly findings: readonly Finding[]
  /** Where a change could go unseen. */
  readonly unchecked: readonly string[]
}

/** A contract's review, and its history if the present is recorded and all findings are accepted. */
export interface Reviewed {
  readonly review: Review
  readonly history: History
}

/** Compares the application with the snapshot. The result is in the order of the names. */
export async function reviewAll(histories: readonly History[], all: readonly Present[]): Promise<Reviewed[]> {
  const recorded = new Map(histories.map((history) => [identityOf(history), history]))
  const contracts = new Map([...histories, ...all].map((contract) => [identityOf(contract), contract]))
  const added = all.filter((present) => !recorded.get(identityOf(present))?.current.length)
  const results: Reviewed[] = []
  for (const [identity, { name, kind }] of [...contracts].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const history = recorded.get(identity) ?? { name, kind, current: [], versions: [] }
    const definitions = all.filter((present) => identityOf(present) === identity)
    results.push(definitions.length > 0 ? await reviewPresent(history, definitions) : reviewRemoved(history, added))
  }
  return results
}

/** An application may have several definitions, as when it sends one version and handles another. */
async function reviewPresent(history: History, definitions: readonly Present[]): Promise<Reviewed> {
  const versions = [...history.versions]
  const current = new Set<number>()
  const findings: Finding[] = []
  for (const present of definitions) {
    const candidates = versions.filter(({ version }) => history.current.includes(version) || current.has(version))
    const same = await findAsync(candidates, (each) => isUnchanged(each, present))
    const found = same ? [] : await compareWithAll(history.versions, present)
    const version = same?.version ?? (versions.at(-1)?.version ?? 0) + 1
    if (!same) versions.push(versionOf(present, version, found))
    current.add(version)
    findings.push(...found)
  }
  const after = { ...history, current: [...current].sort((a, b) => a - b), versions }
  const change =
    history.versions.length === 0 ? 'added' : String(after.current) === String(history.current) ? 'none' : 'changed'
  return { review: reviewOf(history, change, newestOf(findings), definitions.flatMap(limitsOf)), history: after }
}

function reviewRemoved(history: History, added: readonly Present[]): Reviewed {
  const version = history.current.at(-1)
  if (version === undefined) return { review: reviewOf(history, 'none', [], []), history }
  const successor = added.find(({ name }) => name === history.name)
  const names = added.map(({ name }) => `"${name}"`).slice(0, 3)
  const hint = names.length > 0 ? `. A new name, such as ${names.join(' or ')}, has other queues` : ''
  const difference = successor
    ? ofBoth('kind', `the kind was ${history.kind} and is now ${successor.kind}, which has other queues`)
    : ofBoth('removed', `the application no longer has it${hint}`)
  return {
    review: reviewOf(history, 'removed', [{ version, ...difference }], []),
    history: { ...history, current: [] },
  }
}

/** Newest first. A break that was accepted once is not found again, but it never excuses one of a later version. */
async function compareWithAll(versions: readonly Version[], present: Present): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const old of versions.toReversed()) {
    const accepted = versions.flatMap((later) => later.accepted?.[old.version] ?? [])
    findings.push(...(await compare(old, present, accepted)))
  }
  return findings
}

/** Each problem once, with the newest version that has it. */
function newestOf(findings: readonly Finding[]): Finding[] {
  const shown: Finding[] = []
  for (const finding of findings) {
    const surer = shown.filter(({ verdict }) => verdict === 'breaks' || finding.verdict !== 'breaks')
    shown.push(...without([finding], surer.flatMap(keysOf)))
  }
  return shown
}

function keysOf(finding: Finding): string[] {
  return finding.problems.map((problem) => keyOf(finding, problem))
}

function versionOf({ settings, messages }: Present, version: number, findings: readonly Finding[]): Version {
  const accepted: Record<string, string[]> = {}
  for (const finding of findings) {
    accepted[finding.version] = [...new Set([...(accepted[finding.version] ?? []), ...keysOf(finding)])]
  }
  return {
    version,
    accepted: findings.length > 0 ? accepted : undefined,
    ...settings,
    messages: Object.fromEntries(Object.entries(messages).map(([label, { recorded }]) => [label, recorded])),
  }
}

function reviewOf({ name, kind }: History, change: Review['change'], findings: Finding[], limits: string[]): Review {
  const breaks = findings.some(({ verdict }) => verdict === 'breaks')
  return {
    name,
    kind,
    change,
    verdict: breaks ? 'breaks' : findings.length > 0 ? 'cannot-tell' : 'compatible',
    deployOrder: deployOrderOf(findings, kind),
    findings,
    unchecked: [...new Set(limits)],
  }
}

async function findAsync<T>(items: readonly T[], test: (item: T) => Promise<boolean>): Promise<T | undefined> {
  for (const item of items) if (await test(item)) return item
  return undefined
}
