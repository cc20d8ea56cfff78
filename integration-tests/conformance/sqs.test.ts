import { need } from '../support/servers.js'
import { defineCases } from './define.js'

const urls = await need('sqs')
if (urls) defineCases('sqs', { url: urls.sqs })
