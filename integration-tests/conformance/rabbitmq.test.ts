import { need } from '../support/servers.js'
import { defineCases } from './define.js'

const urls = await need('rabbitmq')
if (urls) defineCases('rabbitmq', { url: urls.rabbitmq })
