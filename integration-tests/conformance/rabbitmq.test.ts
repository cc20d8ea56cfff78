import { need, withLongTimeouts } from '../support/servers.js'
import { defineCases } from './define.js'

const urls = await need('rabbitmq')
if (urls) defineCases('rabbitmq', { url: withLongTimeouts(urls.rabbitmq) })
