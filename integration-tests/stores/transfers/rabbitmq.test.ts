import { need } from '../../support/servers.js'
import { defineTransfers } from './define.js'

const urls = await need('rabbitmq', 'postgres')
if (urls) defineTransfers({ broker: urls.rabbitmq, postgres: urls.postgres })
