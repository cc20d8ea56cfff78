import { createProbe } from '@waybill/nats/probe'
import { parseBrokerUrl } from 'waybill/transport'
import { need } from '../../support/servers.js'
import { defineTransfers } from './define.js'

const urls = await need('nats', 'postgres')
if (urls) defineTransfers({ broker: urls.nats, postgres: urls.postgres, probe: createProbe(parseBrokerUrl(urls.nats)) })
