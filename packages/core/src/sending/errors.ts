import type { Contract } from '../contracts/contract.js'
import { SendError, type ErrorCode } from '../support/errors.js'

/** The error of a message that never left the process. */
export function unsendable(
  code: ErrorCode,
  contract: Pick<Contract, 'name'>,
  problem: string,
  cause?: unknown,
  id?: string,
): SendError {
  return new SendError(code, `Cannot send "${contract.name}": ${problem}.`, { cause, id })
}
