import type { StoreSession, Transaction } from '../../storage/store.js'
import type { Transport } from '../../transport/spi/transport.js'
import type { MigrationAdmin } from '../admin-types.js'
import type { MigrationContext } from '../context.js'
import type { Usage } from '../migration.js'
import { Finisher } from './finish.js'
import { statusOf } from './status.js'
import { Surveyor } from './survey.js'

/** What the `waybill migrate` command does to one migration of an application. */
export function migrationAdmin(
  transport: Transport,
  usage: Usage,
  context: MigrationContext,
  store: Pick<StoreSession<Transaction>, 'outbox'> | undefined,
): MigrationAdmin {
  const outbox = store?.outbox(context.to.link.transport)
  const surveyor = new Surveyor(usage, outbox, context)
  return {
    transport,
    status: async () => statusOf(await surveyor.survey()),
    finish: (options) => new Finisher(surveyor, outbox, context, options).run(),
  }
}
