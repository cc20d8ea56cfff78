import { need } from '../servers.js'
import { defineConformance } from './define.js'

const urls = await need('sqs')
if (urls) defineConformance(urls.sqs)
