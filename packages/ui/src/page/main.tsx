import { render } from 'preact'
import { App } from './app.js'
import { takeTokenFromAddress } from './token.js'

addEventListener('hashchange', () => void takeTokenFromAddress())
await takeTokenFromAddress()
render(<App />, document.body)
