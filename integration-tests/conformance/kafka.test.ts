import { need } from '../servers.js'
import { defineConformance } from './define.js'

const urls = await need('kafka')
if (urls) defineConformance(urls.kafka)
