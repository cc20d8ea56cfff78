import { z } from 'zod'
import { callback } from '../support/options.js'

/** Turns payloads into bytes other than JSON, and back. */
export interface Codec {
  /** The media type that each sent message names, such as `application/x-protobuf`. */
  readonly contentType: string
  /** Gets a payload that the schema has accepted, in the form that `decode` is to give the schema again. */
  encode(payload: unknown, context: CodecContext): Uint8Array | Promise<Uint8Array>
  /** The schema validates the result. A throw makes a dead letter, unless it is a `CodecUnavailableError`. */
  decode(body: Uint8Array, context: DecodeContext): unknown
  /** For a codec that decompresses: how many bytes a body counts for in a batch. Default: its length. */
  expandedSize?(body: Uint8Array, context: DecodeContext): number
  /** The payload that a JSON value stands for, in `waybill send` and in a repair by the command. Default: the value itself. */
  fromJson?(json: unknown): unknown
  /** How the command shows what `decode` gave. Default: a bigint as digits, bytes as base64, and a date as RFC 3339. */
  toJson?(payload: unknown): unknown
  /** What decides the bytes beside the schema, for `waybill contracts check`. Default: only the content type is compared. */
  readonly layout?: CodecLayout
}

/** What a codec is told with each call. */
export interface CodecContext {
  /** The name of the contract, or of the channel's type. */
  readonly contract: string
  /** The size limit of a body. A codec that decompresses must refuse to make more bytes than this. */
  readonly maxBytes: number
}

/** What a codec is told of a received message. */
export interface DecodeContext extends CodecContext {
  /** As the producer named it. `application/json` if it named none. */
  readonly contentType: string
  /** Whether the producer declared a content encoding, which Waybill has undone. */
  readonly decompressed?: boolean
  readonly headers: Readonly<Record<string, string>>
}

/** A codec's own definition of its bytes, such as Protobuf's field numbers. */
export interface CodecLayout {
  /** JSON, which the snapshot stores. */
  readonly definition: unknown
  /** Why a codec with the definition `reader` would refuse or misread what one with `writer` wrote. Empty if it would not. */
  conflicts(writer: unknown, reader: unknown): string[]
}

const shape = z.object({
  contentType: z
    .string()
    .regex(/^[!-~]+\/[ -~]+$/, 'expected a media type')
    .max(255),
  encode: callback,
  decode: callback,
  expandedSize: callback.optional(),
  fromJson: callback.optional(),
  toJson: callback.optional(),
})

/** It gives the codec itself, since a copy would lose the private state of a class. */
export const codecSchema = z.custom<Codec>().superRefine((codec, context) => {
  for (const { path, message } of shape.safeParse(codec).error?.issues ?? [])
    context.addIssue({ code: 'custom', path, message })
})
