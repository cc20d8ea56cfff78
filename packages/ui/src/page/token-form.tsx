import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { Notice } from './components/notice.js'
import { keepToken } from './token.js'

/** Takes the token without leaving the address, which someone may have shared. */
export function TokenForm({ onAccepted }: { onAccepted: () => void }): VNode {
  const [text, setText] = useState('')
  const [problem, setProblem] = useState<string>()
  const submit = (event: Event): void => {
    event.preventDefault()
    keepToken(text).then(onAccepted, (error: unknown) => setProblem((error as Error).message))
  }
  return (
    <main class="narrow">
      <h1>This dashboard needs its token</h1>
      <p>
        Open the address that <code>waybill ui</code> printed, or paste it here to stay on this page. The token is new
        at each start.
      </p>
      <form class="fields" onSubmit={submit}>
        <label class="wide">
          Address or token
          <input
            type="password"
            autocomplete="off"
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </label>
        <button class="primary">Open</button>
      </form>
      {problem && <Notice level="error">{problem}</Notice>}
    </main>
  )
}
