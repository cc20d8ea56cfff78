/** A fault of hostile mode's own making, which a bus does not warn of. */
export class InjectedFault extends Error {
  constructor(what: string, seed: number) {
    super(`Hostile mode ${what}. The seed is ${seed}.`)
  }
}
