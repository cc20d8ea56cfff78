export type Verdict =
  | 'native'
  | 'waybill'
  | 'partial'
  | 'absent'
  | 'refused'
  | 'measured'
  | 'loses'
  | 'failed'
  | 'not-run'
  | 'not-applicable'

export interface Cell {
  readonly verdict: Verdict
  /** Measured numbers, and how many cases ran if some did not. */
  readonly figures: readonly string[]
  readonly note?: string
}
