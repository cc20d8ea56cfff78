import { createProbe } from '@waybill/memory/probe'
import { defineConformance } from './define.js'

defineConformance('memory://conformance', createProbe)
