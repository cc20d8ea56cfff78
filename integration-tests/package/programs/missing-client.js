// Prints the errors that a transport gives without its client.
import { argv, stdout } from 'node:process'
import { createBus, transportFromUrl, WaybillError } from 'waybill'

const [name, url, options] = argv.slice(2)
const describe = (error) => ({ ours: error instanceof WaybillError, code: error.code, message: error.message })
const { [name]: transport } = await import(`waybill/${name}`)
const bus = createBus({ service: 'test', transport: transport(JSON.parse(options)) })

stdout.write(JSON.stringify([await transportFromUrl(url).catch(describe), await bus.start().catch(describe)]))
