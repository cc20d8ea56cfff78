import bus from './app.js'
import { serve } from './serve.js'

await serve(bus, { defaultPort: 8081, isReady: ({ status }) => status === 'healthy' })
