import { createBus, transportFromUrl, type Bus } from 'waybill'
import { charge } from './contracts.js'

const bus: Bus = createBus({ service: 'shop', transport: await transportFromUrl('memory://'), sends: [charge] })

export default bus
