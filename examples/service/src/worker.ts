import './app.js'
import { serve } from './serve.js'

await serve({ defaultPort: 8081, isReady: ({ status }) => status === 'healthy' })
