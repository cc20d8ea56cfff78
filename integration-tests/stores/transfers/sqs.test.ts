import { createProbe } from '@waybill/sqs/probe'
import { parseBrokerUrl } from 'waybill/transport'
import { need } from '../../support/servers.js'
import { defineTransfers } from './define.js'

const urls = await need('sqs', 'postgres')
if (urls) defineTransfers({ broker: urls.sqs, postgres: urls.postgres, probe: createProbe(parseBrokerUrl(urls.sqs)) })
