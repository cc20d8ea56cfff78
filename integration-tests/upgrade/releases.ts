/** The releases that the present code must be able to follow, each with the commit that it was made from. */
export const RELEASES: readonly Release[] = [{ version: '0.1.0', commit: '1b6534999fbe1bb9b81993fafe54501da3178454' }]

export interface Release {
  readonly version: string
  readonly commit: string
}
