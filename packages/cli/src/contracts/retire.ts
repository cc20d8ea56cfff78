import { CliError } from '../errors.js'
import type { History, Version } from './history.js'

/**
 * Forgets earlier versions: for `NAME` all that are not current, and for `NAME@N` those up to N. A current version is
 * never forgotten, so retiring cannot hide a change that is not yet recorded.
 */
export function retire(histories: readonly History[], wanted: string): History[] {
  const isName = histories.some(({ name }) => name === wanted)
  const [, name = wanted, last = Infinity] = (isName ? null : /^(.+)@(\d+)$/s.exec(wanted)) ?? []
  const named = histories.filter((history) => history.name === name)
  if (named.length === 0) throw new CliError('UNKNOWN_CONTRACT', `The snapshot has no contract "${name}".`)
  const retires = ({ current }: History, { version }: Version): boolean =>
    version <= Number(last) && !current.includes(version)
  if (!named.some((history) => history.versions.some((version) => retires(history, version)))) {
    throw new CliError('USAGE', `"${wanted}" has no earlier version to retire. The current one always stays.`)
  }
  return histories.flatMap((history) => {
    if (!named.includes(history)) return history
    const kept = history.versions.filter((version) => !retires(history, version))
    const versions = kept.map((each) => {
      const accepted = Object.entries(each.accepted ?? {}).filter(([old]) =>
        kept.some(({ version }) => `${version}` === old),
      )
      return { ...each, accepted: accepted.length > 0 ? Object.fromEntries(accepted) : undefined }
    })
    return versions.length === 0 ? [] : { ...history, versions }
  })
}
