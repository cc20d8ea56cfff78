import type { Operator } from '@waybill/core/operating'
import { z } from 'zod'
import { MAX_SEARCH_LENGTH, SEARCH_FIELDS, type AppView, type Calls } from '../protocol.js'
import { HttpError } from './http.js'
import { complaintsAbout } from './letters/correction.js'
import type { LetterTasks } from './letters/tasks.js'
import { letterViewOf } from './letters/views.js'
import { migrationReader } from './migrations.js'
import { stuckRowsOf } from './outbox.js'
import type { Redact } from './redaction.js'
import type { Sampler } from './sampler.js'

interface Dependencies {
  readonly view: AppView
  readonly operator: Operator
  readonly sampler: Sampler
  readonly tasks: LetterTasks
  readonly redact: Redact
}

type Client = string | undefined
type Call<Answer> = (body: unknown, client: Client) => Answer | Promise<Answer>

const text = z.string()
const search = z.strictObject({ field: z.enum(SEARCH_FIELDS), text: text.max(MAX_SEARCH_LENGTH) })
const page = z.strictObject({ group: text, from: z.int().min(0) }).optional()
const selection = { listing: text, group: text.optional(), ref: text.optional() }
const change = {
  ...selection,
  action: z.enum(['redrive', 'purge']),
  count: z.int(),
  ignoreExpiry: z.boolean().optional(),
  payload: text.optional(),
}

/** A misspelt field is refused, since a selection without it would take more letters. */
function taking<Shape extends z.ZodRawShape, Answer>(
  shape: Shape,
  answer: (request: z.infer<z.ZodObject<Shape>>, client: Client) => Answer | Promise<Answer>,
): Call<Answer> {
  const schema = z.strictObject(shape)
  return (body, client) => {
    const { data, error } = schema.safeParse(body)
    if (error !== undefined) throw new HttpError(400, z.prettifyError(error))
    return answer(data, client)
  }
}

/** The calls that the page makes, by their paths. */
export function apiOf({ view, operator, sampler, tasks, redact }: Dependencies): Map<string, Call<unknown>> {
  const changing =
    <Answer>(call: Call<Answer>): Call<Answer> =>
    (body, client) => {
      if (!view.allowChanges) throw new HttpError(403, 'This dashboard is read-only. Start it with --allow-changes.')
      return call(body, client)
    }
  const calls: { [Name in keyof Calls]: Call<Calls[Name][1]> } = {
    app: () => view,
    overview: () => sampler.overview(),
    outbox: () => stuckRowsOf(operator, redact),
    migrations: migrationReader(operator, view.intervalMs, redact),
    state: taking({ subscription: text, search }, (request) => tasks.stateOf(request.subscription, request.search)),
    read: taking({ subscription: text, search, page }, (request) => tasks.read(request)),
    cancel: taking({ subscription: text, task: text }, ({ subscription, task }) => {
      tasks.cancel(subscription, task)
      return {}
    }),
    listing: taking({ listing: text }, ({ listing }) => tasks.listing(listing).view()),
    rows: taking({ listing: text, group: text }, ({ listing, group }) => tasks.listing(listing).rowsOf(group)),
    letter: taking({ listing: text, ref: text }, async (request) => {
      const listing = tasks.listing(request.listing)
      const letter = listing.letter(request.ref)
      return { letter: letter && (await letterViewOf(listing.queue, letter, redact)) }
    }),
    summary: taking(selection, (request) => tasks.listing(request.listing).select(request).summary()),
    check: changing(
      taking({ listing: text, ref: text, payload: text }, async ({ listing, ref, payload }) => ({
        complaints: (await complaintsAbout(tasks.listing(listing), ref, payload)).map(redact),
      })),
    ),
    change: changing(taking(change, (request, client) => tasks.change(request, client))),
  }
  return new Map(Object.entries(calls).map(([name, call]) => [`/api/${name}`, call]))
}
