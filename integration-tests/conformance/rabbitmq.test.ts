import { need } from '../servers.js'
import { defineConformance } from './define.js'

const urls = await need('rabbitmq')
if (urls) defineConformance(urls.rabbitmq)
