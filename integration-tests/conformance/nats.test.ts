import { need } from '../servers.js'
import { defineCases } from './define.js'

const urls = await need('nats')
if (urls) defineCases('nats', urls.nats)
