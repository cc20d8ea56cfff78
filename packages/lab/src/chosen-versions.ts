// A version becomes part of a path, an image's tag and a package manager's arguments, so only these characters pass.
const RELEASE = /^\d+(\.\d+)*(-[\da-z.]+)?$/i

/** moto's own version, if the version of `sqs` names that emulator, as `moto-5.2.7` does. */
export function motoRelease(version: string): string | undefined {
  return /^moto-(.*)$/.exec(version)?.[1]
}

/** `pinned` with the versions in `choice`, a list such as `kafka=3.9.1,nats=2.10.29`. */
export function withChosenVersions<Kind extends string>(
  pinned: Readonly<Record<Kind, string>>,
  choice = '',
): Readonly<Record<Kind, string>> {
  // PgBouncer is the machine's own, so no other version of it can be had.
  const kinds = Object.keys(pinned).filter((kind) => kind !== 'pgbouncer')
  const entries = choice.split(',').flatMap((entry) => entry.trim() || [])
  const chosen = entries.map((entry): [string, string] => {
    const [, kind = '', version = ''] = /^([^=]*)=(.*)$/.exec(entry) ?? []
    const release = (kind === 'sqs' ? motoRelease(version) : undefined) ?? version
    if (kinds.includes(kind) && RELEASE.test(release)) return [kind, version]
    throw new Error(
      `WAYBILL_LAB_VERSIONS has "${entry}". Expected a list such as kafka=3.9.1,sqs=moto-5.2.7, of ${kinds.join(', ')}.`,
    )
  })
  return { ...pinned, ...Object.fromEntries(chosen) }
}
