import { setTimeout as sleep } from 'node:timers/promises'

/** Raises or clears RabbitMQ's memory alarm. The node does so some time after its watermark has moved. */
export async function setMemoryAlarm(
  rabbitmqctl: (...args: string[]) => Promise<string>,
  raised: boolean,
): Promise<void> {
  await rabbitmqctl('set_vm_memory_high_watermark', raised ? '0' : '0.6')
  const deadline = Date.now() + 60_000
  while ((await rabbitmqctl('eval', 'rabbit_alarm:get_alarms().')).includes('resource_limit,memory') !== raised) {
    if (Date.now() > deadline) throw new Error(`RabbitMQ did not ${raised ? 'raise' : 'clear'} its memory alarm.`)
    await sleep(100)
  }
}
