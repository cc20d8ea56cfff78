import fc from 'fast-check'
import { expect, it } from 'vitest'
import { controlsTransaction } from './statements.js'

const RUN = { seed: 20_240_611, numRuns: 500 }

const control = fc.constantFrom(
  ...['begin', 'START  TRANSACTION', 'Commit', 'commit and chain', 'end', 'abort', 'rollback', 'rollback work'],
  "prepare transaction 'x'",
)
const tricky = fc
  .array(fc.constantFrom(';', ' commit', 'end', "'", '"', '\\', '--', '$$', '$1', ' ', 'e', '/ * '), { maxLength: 8 })
  .map((parts) => parts.join(''))
const comment = fc.oneof(
  fc.constant(''),
  tricky.map((text) => `--${text}\n`),
  fc.tuple(tricky, tricky).map(([inner, outer]) => `/* /* ${inner} */ ${outer} */`),
)
const quoted = tricky.chain((text) =>
  fc.constantFrom(
    `'${text.replaceAll("'", "''")}'`,
    `E'${text.replace(/['\\]/g, '\\$&')}'`,
    `"x${text.replaceAll('"', '""')}"`,
    `$body$${text} /* $body$`,
  ),
)
const harmless = fc.oneof(
  quoted.map((value) => `select ${value}, $1, a$b$c`),
  fc.constantFrom(
    ...['savepoint s', 'release s', 'rollback to s', 'ROLLBACK WORK TO SAVEPOINT s', 'prepare p as select 1'],
    ...['select case when true then 1 end', 'update commits set ended = true'],
  ),
)
const commented = (statement: fc.Arbitrary<string>) =>
  fc.tuple(comment, statement, comment).map((parts) => parts.join(' '))
const script = fc.array(commented(harmless), { maxLength: 3 })

it('lets savepoints through, and whatever stands in comments and quotes', () => {
  fc.assert(
    fc.property(script, (statements) => !controlsTransaction(statements.join(';'))),
    RUN,
  )
})

it('finds a statement that begins or ends a transaction, wherever it stands', () => {
  fc.assert(
    fc.property(script, commented(control), script, (before, statement, after) => {
      expect(controlsTransaction([...before, statement, ...after].join(';'))).toBe(true)
    }),
    RUN,
  )
})
