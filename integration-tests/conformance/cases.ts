import { suite, type Case } from '@waybill/conformance'

export function caseById(id: string, cases = suite): Case {
  const found = cases.find((each) => each.id === id)
  if (found === undefined) throw new Error(`No case has the id "${id}"`)
  return found
}
