import { need } from '../support/servers.js'
import { defineCases } from './define.js'

const urls = await need('kafka')
if (urls) defineCases('kafka', { url: urls.kafka })
