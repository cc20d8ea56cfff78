import { createProbe } from '@waybill/sqs/probe'
import { need } from '../servers.js'
import { defineConformance } from './define.js'

const urls = await need('sqs')
if (urls) defineConformance(urls.sqs, createProbe)
