/** Thrown by a case that finds only while running that its situation cannot occur. */
export class CannotOccur extends Error {}
