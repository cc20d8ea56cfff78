import { need } from '../support/servers.js'
import { defineCases } from './define.js'

const urls = await need('sqs')
// Most of a case on SQS is spent waiting for long polls to end, so more run at once.
if (urls) defineCases('sqs', { url: urls.sqs }, 20)
