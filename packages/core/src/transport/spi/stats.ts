/**
 * What a broker tells of one subscription. A figure that it cannot supply is left out, and is never made up as zero.
 * Figures may be approximate, and need not be from one instant.
 */
export interface BrokerStats {
  /**
   * Messages that are due and that no worker holds, redriven ones included. A log's lag cannot tell which are held,
   * so there those count too.
   */
  readonly backlog?: number
  /** Messages that the workers of all processes hold and have not settled. */
  readonly inFlight?: number
  /** Messages that wait for a later time: retries and delayed sends. */
  readonly delayed?: number
  /** For how long the oldest message of the backlog has been on the broker. 0 if the backlog is known to be empty. */
  readonly oldestAgeMs?: number
  readonly deadLetters?: number
  /**
   * On a broker that deletes old dead letters, while there are some: the least time that any of them has left. A running
   * worker renews them, so it nears 0 only where none runs.
   */
  readonly deadLettersExpireInMs?: number
  /** On an ordered channel: the backlog of each partition, by its number. */
  readonly partitions?: readonly number[]
}
