import type { VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import type { AppView, Overview } from '../protocol.js'
import { hrefOf, useAddress, type Address } from './address.js'
import { TOKEN_KEY } from './api.js'
import { Empty, Notice } from './components/notice.js'
import { Text } from './components/text.js'
import { ThemeSelect } from './components/theme-select.js'
import { Time } from './components/time.js'
import { FlowScreen } from './flow/screen.js'
import { LettersScreen } from './letters/screen.js'
import { MigrationScreen } from './migration/screen.js'
import { OverviewScreen } from './overview/screen.js'
import type { ScreenProps } from './screen.js'
import { TokenForm } from './token-form.js'
import { useCall } from './use-call.js'

/** The server answers from its latest reading, so this costs the brokers nothing. */
const POLL_MS = 2000

const SCREENS = new Map<string, { title: string; Screen: (props: ScreenProps) => VNode }>([
  ['', { title: 'Overview', Screen: OverviewScreen }],
  ['flow', { title: 'Flow', Screen: FlowScreen }],
  ['dead-letters', { title: 'Dead letters', Screen: LettersScreen }],
  ['migration', { title: 'Migration', Screen: MigrationScreen }],
])

export function App(): VNode {
  const { value, error, refresh } = useCall('overview', {}, { everyMs: () => POLL_MS })
  if (error?.status === 401) return <TokenForm onAccepted={refresh} />
  if (value === undefined) return <Connecting problem={error?.message} />
  // Another token means another server, whose application may differ.
  return <Dashboard key={localStorage.getItem(TOKEN_KEY)} overview={value} problem={error?.message} />
}

function Connecting({ problem }: { problem: string | undefined }): VNode {
  return (
    <main class="narrow">
      <h1>Waybill</h1>
      {problem ? <Notice level="error">{problem}</Notice> : <p role="status">Asking the brokers…</p>}
    </main>
  )
}

function Dashboard({ overview, problem }: { overview: Overview; problem: string | undefined }): VNode {
  const { value: app, error } = useCall('app', {})
  const address = useAddress()
  const heading = useRef<HTMLHeadingElement>(null)
  const { title = 'No such page', Screen } = SCREENS.get(address.screen) ?? {}
  const previous = useRef(address.screen)
  useEffect(() => {
    document.title = [title, app?.service, 'Waybill'].filter(Boolean).join(' · ')
    if (previous.current !== address.screen) heading.current?.focus()
    previous.current = address.screen
  }, [address.screen, app])

  if (app === undefined) return <Connecting problem={error?.message} />
  return (
    <>
      <Header app={app} address={address} onSkip={() => heading.current?.focus()} />
      <main>
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        {problem && (
          <Notice level="error" title="The figures below are out of date.">
            {problem} The page keeps trying. After a restart it needs the new token.
          </Notice>
        )}
        {!problem && <Outages brokers={overview.brokers} />}
        <div class={problem ? 'screen stale' : 'screen'}>
          {Screen ? (
            <Screen app={app} overview={overview} isStale={!!problem} parameters={address.parameters} />
          ) : (
            <Empty title="This address leads nowhere.">
              Go to <a href={hrefOf('')}>the overview</a>.
            </Empty>
          )}
        </div>
      </main>
    </>
  )
}

function Header({ app, address, onSkip }: { app: AppView; address: Address; onSkip: () => void }): VNode {
  const isMigrating = app.routes.some(({ migratingTo }) => migratingTo)
  return (
    <header class="top">
      <button class="skip" onClick={onSkip}>
        Skip to the content
      </button>
      <p class="brand">
        <img src="icon.svg" alt="Waybill" width="24" height="24" />
        <strong>
          <Text value={app.service} />
        </strong>
        {app.namespace && (
          <span class="muted" title="Namespace">
            <Text value={app.namespace} />
          </span>
        )}
      </p>
      <nav aria-label="Screens">
        {[...SCREENS]
          .filter(([screen]) => screen !== 'migration' || isMigrating)
          .map(([screen, { title }]) => (
            <a key={screen} href={hrefOf(screen)} aria-current={screen === address.screen ? 'page' : undefined}>
              {title}
            </a>
          ))}
      </nav>
      <div class="settings">
        <span class={app.allowChanges ? 'badge warning' : 'badge'}>
          {app.allowChanges ? 'Changes allowed' : 'Read-only'}
        </span>
        <ThemeSelect />
      </div>
    </header>
  )
}

function Outages({ brokers }: Pick<Overview, 'brokers'>): VNode {
  return (
    <>
      {brokers.map(
        ({ name, address, down }) =>
          down && (
            <Notice key={address} level="error" title={`${name} at ${address} is down.`}>
              Its figures are unknown since <Time value={down.since} />. The page recovers by itself.
              <span class="detail">
                <Text value={down.message} />
              </span>
            </Notice>
          ),
      )}
    </>
  )
}
