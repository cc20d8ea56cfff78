import { command, createBus, transportFromUrl } from 'waybill'
import { z } from 'zod'

export const Greet = command('greet', { schema: z.object({ name: z.string() }), partitions: 1 })

/** Sends one message through the broker at a URL, and resolves to what its handler got. */
export async function greet(url: string, namespace: string): Promise<{ name: string }> {
  const bus = createBus({ service: 'test', namespace, transport: await transportFromUrl(url) })
  const greeting = new Promise<{ name: string }>((resolve) => bus.handle(Greet, { delivery: 'at-least-once' }, resolve))
  try {
    await bus.start()
    await bus.send(Greet, { name: 'Ada 🧾' })
    return await greeting
  } finally {
    await bus.stop()
  }
}
