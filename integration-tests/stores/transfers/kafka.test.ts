import { need } from '../../support/servers.js'
import { defineTransfers } from './define.js'

const urls = await need('kafka', 'postgres')
if (urls) defineTransfers({ broker: urls.kafka, postgres: urls.postgres })
