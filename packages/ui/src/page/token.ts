import { call, TOKEN_KEY } from './api.js'

/** Keeps the token of a printed address, or a bare one, if the server accepts it. Another site cannot replace it. */
export async function keepToken(text: string): Promise<void> {
  const token = /([\w-]*)\s*$/.exec(text)?.[1] ?? ''
  await call('app', {}, token)
  localStorage.setItem(TOKEN_KEY, token)
}

/** The token leaves the address at once, so that every address of the page can be shared. */
export async function takeTokenFromAddress(): Promise<void> {
  const { hash } = location
  if (!hash.startsWith('#token=')) return
  location.replace('#/')
  await keepToken(hash).catch(() => undefined)
}
