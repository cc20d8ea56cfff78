import { counted } from '@waybill/operator/figures'
import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { SEARCH_FIELDS, type HandlerView, type LettersState, type ReadRequest, type Search } from '../../protocol.js'
import { amendAddress, hrefOf } from '../address.js'
import { call } from '../api.js'
import { Empty, Notice } from '../components/notice.js'
import { Text } from '../components/text.js'
import { deadLettersOf, handlersOf, type ScreenProps } from '../screen.js'
import { useCall } from '../use-call.js'
import { ConfirmDialog } from './confirm-dialog.js'
import { hrefOfSearch, type Controls, type Proposal } from './controls.js'
import { Listing } from './listing.js'
import { SearchForm } from './search-form.js'
import { isActive, TaskStatus } from './task-status.js'

const pollMs = ({ task }: LettersState): number => (isActive(task) ? 250 : 2000)

export function LettersScreen(props: ScreenProps): VNode {
  const { app, overview, parameters } = props
  const handlers = handlersOf(app).filter(({ hasDeadLetters }) => hasDeadLetters)
  const countOf = (id: string): number => deadLettersOf(overview, id) ?? 0
  const [fullest] = handlers.toSorted((a, b) => countOf(b.id) - countOf(a.id))
  // The choice goes into the address, so that it does not change with the counts.
  useEffect(() => {
    if (parameters.subscription === undefined && fullest) amendAddress({ subscription: fullest.id })
  }, [parameters.subscription])

  if (fullest === undefined) {
    return (
      <Empty title="No handler of this application keeps dead letters.">
        Give <code>--app</code> the file of the service that handles the messages.
      </Empty>
    )
  }
  const handler = handlers.find(({ id }) => id === parameters.subscription)
  if (handler) return <Letters {...props} handler={handler} handlers={handlers} />
  if (parameters.subscription === undefined) return <></>
  return (
    <Empty title="This application has no such subscription.">
      The address may be from another service's dashboard. <a href={hrefOf('dead-letters')}>Choose one of this one's</a>
      .
    </Empty>
  )
}

function Letters(props: ScreenProps & { handler: HandlerView; handlers: readonly HandlerView[] }): VNode {
  const { app, overview, parameters, handler, handlers } = props
  const subscription = handler.id
  const field = SEARCH_FIELDS.find((each) => each === parameters.field) ?? 'any'
  const search: Search = { field, text: parameters.text ?? '' }
  const { value: state, error, refresh } = useCall('state', { subscription, search }, { everyMs: pollMs })
  const [proposal, setProposal] = useState<Proposal>()
  const [refusal, setRefusal] = useState<string>()
  const status = useRef<HTMLDivElement>(null)
  useEffect(() => {
    setProposal(undefined)
    setRefusal(undefined)
  }, [subscription])

  function start(request: Promise<unknown>): void {
    setRefusal(undefined)
    void request.catch((cause: unknown) => setRefusal((cause as Error).message)).finally(refresh)
  }

  function read(wanted: Search, page?: ReadRequest['page']): void {
    if (wanted.text !== search.text || wanted.field !== search.field) {
      location.hash = hrefOfSearch(subscription, wanted)
    }
    start(call('read', { subscription, search: wanted, page }))
  }

  const isBusy = isActive(state?.task)
  const controls: Controls = { allowChanges: app.allowChanges, isBusy, search, parameters, read, propose: setProposal }
  const known = deadLettersOf(overview, subscription)
  const problem = refusal ?? (error?.status === undefined ? undefined : error.message)
  return (
    <>
      <SearchForm {...{ handler, handlers, overview, search, isBusy }} onRead={read} />
      <div ref={status} class="task" tabIndex={-1}>
        {problem && (
          <Notice level="error">
            <Text value={problem} />
          </Notice>
        )}
        {error && isBusy && (
          <Notice level="warning" title={`How the ${state?.task?.action} went on is unknown.`}>
            No letter is lost if the server has ended. Its output has the count of a change.
          </Notice>
        )}
        <TaskStatus
          task={error && isBusy ? undefined : state?.task}
          expected={known}
          onCancel={(task) => {
            start(call('cancel', { subscription, task }))
            status.current?.focus()
          }}
        />
      </div>
      {state?.listing !== undefined && <Listing key={subscription} id={state.listing} controls={controls} />}
      {state && state.listing === undefined && !isBusy && (
        <Empty
          title={known === undefined ? 'Nothing is read yet.' : `The latest count is ${counted(known, 'dead letter')}.`}
        >
          Choose “Read dead letters” to see them. The page reads only when you ask, since on some brokers a read hides
          the letters from other readers while it lasts.
        </Empty>
      )}
      {proposal && (
        <ConfirmDialog
          {...{ proposal, handler }}
          onClose={(request) => {
            setProposal(undefined)
            if (request === undefined) return
            start(call('change', request))
            status.current?.focus()
          }}
        />
      )}
    </>
  )
}
