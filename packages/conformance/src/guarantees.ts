/** The rows of the comparison. Each case is evidence for one of them. */
export const GUARANTEES = {
  commands: 'A command has one logical handler, and waits for it',
  events: 'An event reaches every group, also one that is down',
  stored: 'A send resolves only when the message is stored',
  acknowledgement: 'A worker that dies loses no message',
  order: 'Each key keeps its order across workers, retries and failovers',
  'key-isolation': 'A key that is stuck holds up no other key',
  retries: 'Retries back off, and survive their worker',
  'dead-letters': 'What cannot be handled is kept with its reason, and can be redriven',
  poison: 'A message that kills its worker is set aside, and its neighbours are not',
  leases: 'A slow handler keeps its lease, and a silent worker loses it',
  outages: 'Network failures heal, and health() tells of them',
  restart: 'A broker that is killed and restarted loses no message',
  failover: 'A cluster that loses its leader loses no message',
  draining: 'stop() drains, and gives back the rest',
  bounded: 'Memory is bounded, whatever the backlog',
  fidelity: 'Any text, and the largest message, arrive whole',
  foreign: 'Plain JSON from other producers is handled',
  dedup: 'A repeated id is dropped',
  'at-most-once': 'at-most-once never runs a message again',
  'ordered-at-most-once': 'at-most-once on an ordered contract',
  topology: 'Topology that differs from the contract is found at start',
  gaps: 'Messages that retention removed unread are reported',
} as const

export type Guarantee = keyof typeof GUARANTEES
