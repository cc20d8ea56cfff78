import { need } from '../servers.js'
import { defineConformance } from './define.js'

const urls = await need('nats')
if (urls) defineConformance(urls.nats)
