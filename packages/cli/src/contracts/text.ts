import type { Line } from '../output.js'
import { deployOrderOf, isOfReply, type DeployOrder, type Finding, type Topic } from './finding.js'
import type { Review } from './review.js'

const MAX_PAYLOAD_SHOWN = 2000

const NEW_NAME = 'Give the new form a new name, and keep this contract until its queues and dead letters are empty.'

const TRY_IT = "Test each schema with the other version's real messages. If those in doubt pass, it does not break. Or:"

/** How to make a change that has no safe order, where a new name is not the only way. */
const ADVICE: Partial<Record<Topic, string[]>> = {
  schema: ['Deploy readers that take both forms, and then writers of the new one. Or:', NEW_NAME],
  output: ['Keep what the old field means, and put the new meaning in a new field. Or:', NEW_NAME],
  type: ['Add the new type in one change, readers first. Remove the old one in a later change, writers first.'],
  removed: ['Stop its writers, and let its readers empty its queues and dead letters. Then remove it.'],
  partitions: ['Empty the channel and create it anew, as in docs/guides/changing-contracts.md. Or:', NEW_NAME],
  id: [
    'A message that is sent before the deploy and again after it has two ids, and is handled twice.',
    'Deploy all writers together, while nothing is being sent again.',
  ],
}

export function reviewLines(review: Review): Line[] {
  const { name, kind, change, verdict, findings } = review
  const title = { text: `${name} (${kind}): `, style: 'bold' } as const
  if (verdict === 'compatible') {
    if (change === 'none') return []
    return [[title, { text: change === 'added' ? 'new' : 'changed, and safe to deploy in any order', style: 'green' }]]
  }
  return [
    [title, verdict === 'breaks' ? { text: 'breaks', style: 'red' } : { text: 'cannot tell', style: 'yellow' }],
    ...findings.flatMap((finding) => findingLines(finding, review)),
    ...orderLines(review),
    '',
  ]
}

/** The places where a change could go unseen, with one line for each contract. */
export function uncheckedLines(reviews: readonly Review[]): Line[] {
  const lines = reviews.flatMap(({ name, unchecked }) =>
    unchecked.length > 0 ? `  ${name}: ${unchecked.join('; ')}` : [],
  )
  const title = 'Cannot tell whether this code has changed, beyond its answers to the recorded samples:'
  return lines.length === 0 ? [] : [{ text: title, style: 'yellow' }, ...lines]
}

function findingLines(finding: Finding, { kind }: Review): Line[] {
  const { problems, payload, refusal } = finding
  const json = JSON.stringify(payload) as string | undefined
  const shown =
    json && json.length > MAX_PAYLOAD_SHOWN ? `${json.slice(0, MAX_PAYLOAD_SHOWN)}... (all of it with --json)` : json
  return [
    `  ${headingOf(finding, kind)}`,
    ...problems.map(({ path, text }) => `    - ${path === undefined ? '' : `${path}: `}${text}`),
    ...(shown === undefined ? [] : [['    Payload: ', { text: shown, style: 'cyan' }] as const]),
    ...(refusal === undefined ? [] : [`    The present schema says: ${refusal}`]),
  ]
}

function headingOf(finding: Finding, kind: Review['kind']): string {
  const { affects, version, message, topic, verdict } = finding
  const isReply = isOfReply(finding, kind)
  const subject = message === undefined || isReply ? '' : `${message}: `
  const [sure, unsure] = topic === 'output' ? ['misread', 'may misread'] : ['cannot read', 'may not be able to read']
  const fail = verdict === 'breaks' ? sure : unsure
  if (affects === 'both') return `${subject}Against version ${version}:`
  if (isReply) {
    return affects === 'old-readers'
      ? `Askers of version ${version} ${fail} the new reply:`
      : `New askers ${fail} the reply of version ${version}:`
  }
  return affects === 'old-readers'
    ? `${subject}Readers of version ${version} ${fail} what new writers send:`
    : `${subject}New readers ${fail} what writers of version ${version} send, or have left stored:`
}

function orderLines({ kind, deployOrder, findings }: Review): Line[] {
  const [readers, writers] = kind === 'query' ? ['responder', 'asker'] : ['reader', 'writer']
  const orders: Record<DeployOrder, string> = {
    any: 'any order.',
    'readers-first': `${readers}s first. Deploy every ${readers} before any ${writers}.`,
    'writers-first': `${writers}s first. Deploy every ${writers}, wait until no old message is left in a queue, an outbox or the dead letters, and then deploy the ${readers}s.`,
    none: 'none is safe.',
  }
  const sure = deployOrderOf(
    findings.filter(({ verdict }) => verdict === 'breaks'),
    kind,
  )
  const ofBoth = findings.filter(({ affects }) => affects === 'both')
  const causes = deployOrder !== 'none' ? [] : ofBoth.length > 0 ? ofBoth : findings
  // The readers may take both forms already, where only their code is in doubt.
  const adviceOf = ({ topic }: Finding): string[] =>
    topic === 'schema' && sure !== 'none' ? [TRY_IT, NEW_NAME] : (ADVICE[topic] ?? [NEW_NAME])
  return [
    `  Order of deploys${sure === deployOrder ? '' : ', if what cannot be told does break'}: ${orders[deployOrder]}`,
    ...new Set(causes.flatMap(adviceOf).map((text) => `    ${text}`)),
    ...(sure === deployOrder ? [] : [`  If it does not: ${orders[sure]}`]),
  ]
}
