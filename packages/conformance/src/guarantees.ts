/** The rows of the comparison that have figures and no verdict: what a team pays and risks. */
export const COSTS = {
  footprint: 'Resources and sockets for a contract',
  'idle-requests': 'Requests of an idle worker',
  'hot-key': "One hot key's rate",
  'crash-duplicates': 'Duplicates per crash under full load',
  retention: 'How long an unhandled command and a dead letter last',
  recovery: 'Recovery from a dead worker at the default lease',
}

/** The rows of the comparison. Each case is evidence for one of them. */
export const GUARANTEES = {
  commands: 'A command has one logical handler, and waits for it',
  events: 'An event reaches every group, also one that is down',
  stored: 'A send resolves only when the message is stored',
  acknowledgement: 'A worker that dies loses no message',
  order: 'Each key keeps its order across workers, retries and failovers',
  channels: "A channel's types share one order, and a new type waits for a worker that knows it",
  'key-isolation': 'A key that is stuck holds up no other key',
  retries: 'Retries back off, and survive their worker',
  'dead-letters': 'What cannot be handled is kept with its reason, and can be redriven',
  repair: 'A dead letter can be redriven with a corrected payload, and keeps its id',
  'parked-keys': 'With park-key, a key stops at its dead letter while others flow, and resumes in order',
  poison: 'A poison message becomes a dead letter, and its neighbours are not',
  leases: 'A slow handler keeps its lease, and a silent worker loses it',
  outages: 'Network failures heal, and health() tells of them',
  restart: 'A broker that is killed and restarted loses no message',
  failover: 'A cluster that loses its leader loses no message',
  'power-cut': 'A power cut on one node, with default settings, loses no confirmed message',
  'power-cut-safest': 'A power cut on one node, with its safest setting, loses no confirmed message',
  'power-cut-cluster': 'A power cut on one node of three loses no confirmed message',
  partition: "A partition between a cluster's nodes loses no message",
  'full-disk': 'A full disk refuses sends, and loses no confirmed message',
  'clock-skew': 'A clock that is wrong loses no message',
  draining: 'stop() drains, and gives back the rest',
  bounded: 'Memory is bounded, whatever the backlog',
  fidelity: 'Any text, and the largest message, arrive whole',
  foreign: 'Plain JSON from other producers is handled',
  dedup: 'A repeated id is dropped',
  transactions: 'With a store, what commits takes effect once, and what rolls back never does',
  'at-most-once': 'at-most-once never runs a message again',
  'ordered-at-most-once': 'at-most-once on an ordered contract',
  topology: 'Topology that differs from the contract is found at start',
  gaps: 'Messages that retention removed unread are reported',
  delay: 'A delayed message waits on the broker, and is never early',
  expiry: 'An expired message never reaches its handler',
  replay: 'A group can start in the past, or be rewound',
  caps: "A channel's size can be capped, and no command is dropped for it",
  pacing: 'A handler can be rate-limited and paused, and can name its retry delay',
  transient: 'A transient message is never handled twice',
  broadcast: 'Each process can have its own copy of an event',
  batches: 'A batch keeps the order of each key, and one of its items can fail alone',
  requests: 'A reply reaches only the process that asked, and an expired request does not run',
  existing: 'A contract can share an existing topic or queue with other clients',
  stats: 'Each figure in stats() is true or absent, and reading them disturbs nothing',
  provisioning: 'With provision: false nothing is created, and start() names what is missing',
  ...COSTS,
}

export type Guarantee = keyof typeof GUARANTEES

/** What a broker may give in its stats. */
export const FIGURES = ['backlog', 'inFlight', 'delayed', 'oldestAgeMs', 'deadLetters', 'partitions'] as const

export type Figure = (typeof FIGURES)[number]
