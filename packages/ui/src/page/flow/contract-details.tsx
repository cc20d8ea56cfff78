import { age } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import type { ContractView, HandlerView, SchemaView } from '../../protocol.js'
import { Facts, type Fact } from '../components/facts.js'
import { Notice } from '../components/notice.js'
import { Text } from '../components/text.js'
import { nameOf } from './handler-node.js'
import { outlineOf } from './schema-outline.js'

const GUARANTEES: Record<HandlerView['delivery'], string> = {
  'at-most-once': 'A crash in the handler loses the message.',
  'at-least-once': 'After a crash in the handler, the message runs again.',
  'effectively-once': "The handler's writes in its transaction take effect once, however often the message comes.",
}

const duration = (ms: number): string => (ms < 1000 ? `${ms} ms` : age(ms).replace(/ 0[a-z]$/, ''))

export function ContractDetails({ contract }: { contract: ContractView }): VNode {
  const { schemas, handlers, transient, retentionMs, expiresInMs } = contract
  const facts: Fact[] = [
    ...handlers.map((handler): Fact => [nameOf(handler), guaranteeOf(handler)]),
    ['Kept for', transient ? undefined : duration(retentionMs)],
    ['Expires after', expiresInMs && duration(expiresInMs)],
  ]
  return (
    <div class="panel side-by-side">
      <div class="stack">
        {schemas.map((schema) => (
          <Schema key={schema.title} {...schema} />
        ))}
      </div>
      <div class="stack">
        <h3>Guarantees</h3>
        <Facts facts={facts} />
      </div>
    </div>
  )
}

function guaranteeOf({ delivery, dedupe, concurrency, timeoutMs }: HandlerView): string {
  const repeats = dedupe ? ' A repeat of a handled message is skipped.' : ''
  return `${GUARANTEES[delivery]}${repeats} A process runs up to ${concurrency} at once, for up to ${duration(timeoutMs)} each.`
}

function Schema({ title, contentType, jsonSchema, layout, warnings }: SchemaView): VNode {
  return (
    <>
      <h3>
        <Text value={title} /> <span class="muted">{contentType}</span>
      </h3>
      {warnings.map((warning) => (
        <Notice key={warning} level="warning">
          <Text value={warning} />
        </Notice>
      ))}
      {jsonSchema !== undefined && (
        <>
          <pre tabIndex={0}>
            <Text value={outlineOf(jsonSchema)} />
          </pre>
          <Definition title="JSON Schema" json={jsonSchema} isOpen={false} />
        </>
      )}
      {layout !== undefined && (
        <Definition title="The codec's definition" json={layout} isOpen={jsonSchema === undefined} />
      )}
    </>
  )
}

function Definition({ title, json, isOpen }: { title: string; json: unknown; isOpen: boolean }): VNode {
  return (
    <details open={isOpen}>
      <summary>{title}</summary>
      <pre tabIndex={0}>
        <Text value={JSON.stringify(json, null, 2)} />
      </pre>
    </details>
  )
}
