import type { VNode } from 'preact'
import type { BrokerView, ContractView, Overview, RouteView } from '../../protocol.js'
import { amendAddress } from '../address.js'
import { Empty } from '../components/notice.js'
import { Text } from '../components/text.js'
import { deadLettersOf, type ScreenProps } from '../screen.js'
import { ContractDetails } from './contract-details.js'
import { HandlerNode } from './handler-node.js'
import { fieldsOf } from './schema-outline.js'

export function FlowScreen(props: ScreenProps): VNode {
  const routes = props.app.routes.filter(({ contracts }) => contracts.length > 0)
  if (routes.length === 0) {
    return (
      <Empty title="This application has no contracts.">
        Register its handlers, list what it sends in <code>sends</code>, or export its contracts from the file that{' '}
        <code>--app</code> names.
      </Empty>
    )
  }
  return (
    <>
      <p class="muted">
        Messages go from their senders, through a broker, to this service's handlers. Open a contract for its schema.
      </p>
      {routes.map((route, index) => (
        <Route key={index} route={route} {...props} />
      ))}
    </>
  )
}

function Route({ route, ...props }: ScreenProps & { route: RouteView }): VNode {
  const { broker, migratingTo, contracts } = route
  return (
    <section class="route">
      <h2>
        <Broker broker={broker} overview={props.overview} />
        {migratingTo && (
          <>
            {' '}
            <span class="muted">migrating to</span> <Broker broker={migratingTo} overview={props.overview} />
          </>
        )}
      </h2>
      <ul>
        {contracts.map((contract) => (
          <Contract key={contract.id} contract={contract} {...props} />
        ))}
      </ul>
    </section>
  )
}

function Broker({ broker: { name, address }, overview }: { broker: BrokerView; overview: Overview }): VNode {
  const isDown = overview.brokers.some((each) => each.name === name && each.address === address && each.down)
  return (
    <span>
      {name} <span class="muted">{address}</span> {isDown && <span class="badge error">Down</span>}
    </span>
  )
}

function Contract({ contract, app, overview, parameters }: ScreenProps & { contract: ContractView }): VNode {
  const { id, name, kind, isChannel, sent, ordered, transient, schemas, handlers } = contract
  const isOpen = parameters.contract === id
  const parts = isChannel ? schemas.map(({ title }) => title.slice(name.length + 1)) : fieldsOf(schemas[0]?.jsonSchema)
  return (
    <li>
      <div class="path">
        <p class={sent ? 'node sender' : 'node sender absent'}>
          {sent ? <Text value={app.service} /> : 'Any service'}
          <span class="detail">{{ command: 'sends', event: 'publishes', query: 'asks' }[kind]}</span>
        </p>
        <button
          class={`node contract ${kind}`}
          aria-expanded={isOpen}
          onClick={() => amendAddress({ contract: isOpen ? undefined : id })}
        >
          <span class="kind">
            {[isChannel ? `${kind} channel` : kind, ordered && 'ordered by key', transient && 'transient']
              .filter(Boolean)
              .join(' · ')}
          </span>
          <strong>
            <Text value={name} />
          </strong>
          <span class="detail one-line">
            <Text value={parts.join(', ')} />
          </span>
        </button>
        <ul class="handlers" aria-label="Handlers">
          {handlers.map((handler) => (
            <li key={handler.id}>
              <HandlerNode handler={handler} deadLetters={deadLettersOf(overview, handler.id)} />
            </li>
          ))}
          {handlers.length === 0 && (
            <li>
              <p class="node absent">No handler in this service</p>
            </li>
          )}
        </ul>
      </div>
      {isOpen && <ContractDetails contract={contract} />}
    </li>
  )
}
