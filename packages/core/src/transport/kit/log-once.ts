import type { Logger } from '../../support/logger.js'

/**
 * Logs what an inspection has found out about a resource, each text once: a bus inspects again after every failure.
 * The resource's name goes in `field`.
 */
export function logOnce(
  logger: Logger,
  field = 'resource',
): (level: 'info' | 'warn', resource: string, message: string) => void {
  const logged = new Set<string>()
  return (level, resource, message) => {
    if (!logged.has(message)) logger[level]({ [field]: resource }, message)
    logged.add(message)
  }
}
