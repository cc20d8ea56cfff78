import { need } from '../support/servers.js'
import { defineCases } from './define.js'

const urls = await need('nats')
if (urls) defineCases('nats', { url: urls.nats })
