import type { Probe, Transport } from '@waybill/core/transport'
import type { Scene } from './scene.js'

/** A broker to run the suite against. */
export interface Target {
  readonly url: string
  readonly probe: Probe
}

/** One thing that must hold on every broker. */
export interface Case {
  /** The promise that it checks, as a sentence. */
  readonly name: string
  /** Why the situation cannot occur on this broker, if it cannot. A missing guarantee is never a reason. */
  readonly cannotOccur?: (broker: { readonly transport: Transport; readonly probe: Probe }) => string | undefined
  /** Throws if the promise does not hold. */
  readonly run: (scene: Scene) => Promise<void>
}
