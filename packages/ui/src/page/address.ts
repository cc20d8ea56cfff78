import { useEffect, useState } from 'preact/hooks'

export type Parameters = Readonly<Record<string, string | undefined>>

/** All that the page shows follows from its address: `#/SCREEN?PARAMETERS`. */
export interface Address {
  readonly screen: string
  readonly parameters: Parameters
}

export function hrefOf(screen: string, parameters: Parameters = {}): string {
  const given = Object.entries(parameters).filter((entry): entry is [string, string] => Boolean(entry[1]))
  return `#/${screen}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`
}

/** Changes some parameters of the address, with no entry in the browser's history. */
export function amendAddress(changes: Parameters): void {
  const { screen, parameters } = parse(location.hash)
  location.replace(hrefOf(screen, { ...parameters, ...changes }))
}

export function useAddress(): Address {
  const [hash, setHash] = useState(location.hash)
  useEffect(() => {
    const update = (): void => setHash(location.hash)
    addEventListener('hashchange', update)
    update()
    return () => removeEventListener('hashchange', update)
  }, [])
  return parse(hash)
}

function parse(hash: string): Address {
  const [, screen = '', query] = /^#\/([^?]*)\??(.*)$/.exec(hash) ?? []
  return { screen, parameters: Object.fromEntries(new URLSearchParams(query)) }
}
