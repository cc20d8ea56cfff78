import { ScalarType, type DescEnum, type DescField, type DescMessage } from '@bufbuild/protobuf'
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire'
import { expansionLimit, MAX_DEPTH } from '@waybill/core/internal'
import { isUtf8 } from 'node:buffer'

/** What a field number holds. The two fields of a map's entry have no descriptor of their own. */
interface Slot {
  readonly name: string
  readonly wireType: WireType
  readonly packable: boolean
  readonly scalar?: ScalarType | undefined
  readonly enum?: DescEnum | undefined
  readonly child?: () => Shape
}

interface Shape {
  readonly slots: ReadonlyMap<number, Slot>
  /** How many properties the library makes for such a message, however few bytes it has. */
  readonly size: number
}

/** Of the three properties and the array that the library makes for an unknown field. */
const UNKNOWN_FIELD_SIZE = 4

const NO_FIELDS: Shape = { slots: new Map(), size: 0 }

/**
 * Throws for a body that the library would misread. It ignores wire types, lets a field run past the end of its message,
 * cuts integers down to 32 bits, replaces bad UTF-8, and has no bound on what empty messages expand to.
 */
export function checkWire(desc: DescMessage, body: Uint8Array, maxBytes: number): void {
  const expand = expansionLimit(body, maxBytes)

  /** Reads to the end of the reader, or of the group with that number. */
  function message(reader: BinaryReader, { slots, size }: Shape, depth: number, group?: number): void {
    if (depth === MAX_DEPTH) throw new Error(`the messages nest deeper than ${MAX_DEPTH} levels`)
    expand(size)
    while (group !== undefined || reader.pos < reader.len) {
      const [number, wireType] = reader.tag()
      if (wireType === WireType.EndGroup && number === group) return
      const slot = slots.get(number)
      if (slot === undefined) expand(UNKNOWN_FIELD_SIZE)
      if (wireType === WireType.StartGroup && (slot === undefined || slot.wireType === wireType)) {
        message(reader, slot?.child?.() ?? NO_FIELDS, depth + 1, number)
      } else if (slot === undefined) {
        reader.skip(wireType)
      } else if (wireType === slot.wireType) {
        if (slot.child) message(new BinaryReader(reader.bytes()), slot.child(), depth + 1)
        else checkValue(reader, slot)
      } else if (wireType === WireType.LengthDelimited && slot.packable) {
        const items = new BinaryReader(reader.bytes())
        while (items.pos < items.len) checkValue(items, slot)
      } else {
        throw new Error(`${slot.name} has the wire type ${WireType[wireType]}, not ${WireType[slot.wireType]}`)
      }
    }
  }

  try {
    message(new BinaryReader(body), shapeOf(desc), 0)
  } catch (cause) {
    const problem = cause instanceof RangeError ? 'it is cut short' : (cause as Error).message
    throw new Error(`not a valid ${desc.typeName}: ${problem}`, { cause })
  }
}

function checkValue(reader: BinaryReader, { name, wireType, scalar, enum: enumeration }: Slot): void {
  if (scalar === ScalarType.STRING) {
    if (!isUtf8(reader.bytes())) throw new Error(`${name} is not UTF-8`)
  } else if (scalar === ScalarType.UINT32 || scalar === ScalarType.SINT32) {
    if (BigInt(reader.uint64()) > 0xffff_ffffn) throw new Error(`${name} does not fit in 32 bits`)
  } else if (scalar === ScalarType.BOOL) {
    if (BigInt(reader.uint64()) > 1n) throw new Error(`${name} is neither true nor false`)
  } else if (scalar === ScalarType.INT32 || enumeration) {
    const value = Number(reader.int64())
    if (value !== (value | 0)) throw new Error(`${name} does not fit in 32 bits`)
    // The library would set such a value aside, and show the field's default.
    if (enumeration?.open === false && !enumeration.values.some(({ number }) => number === value)) {
      throw new Error(`${name} is ${value}, which the closed enum ${enumeration.typeName} lacks`)
    }
  } else {
    reader.skip(wireType)
  }
}

const SHAPES = new WeakMap<DescMessage, Shape>()

function shapeOf(desc: DescMessage): Shape {
  const shape = SHAPES.get(desc) ?? {
    slots: new Map(desc.fields.map((field) => [field.number, slotOf(field)])),
    size: 1 + desc.members.length,
  }
  SHAPES.set(desc, shape)
  return shape
}

function slotOf(field: DescField): Slot {
  const { message, scalar } = field
  const name = `${field.parent.typeName}.${field.name}`
  const isGroup = 'delimitedEncoding' in field && field.delimitedEncoding
  const delimited = isGroup ? WireType.StartGroup : WireType.LengthDelimited
  const wireType = message ? delimited : wireTypeOf(scalar ?? ScalarType.INT32)
  const packable = field.fieldKind === 'list' && !message
  const item = { name, wireType, packable, scalar, enum: field.enum, child: message && (() => shapeOf(message)) }
  if (field.fieldKind !== 'map') return item
  const key = { name: `a key of ${name}`, wireType: wireTypeOf(field.mapKey), packable, scalar: field.mapKey }
  // An entry without a value still gets an empty message.
  const entry = { slots: new Map<number, Slot>().set(1, key).set(2, item), size: message?.members.length ?? 0 }
  return { name, wireType: WireType.LengthDelimited, packable, child: () => entry }
}

function wireTypeOf(scalar: ScalarType): WireType {
  switch (scalar) {
    case ScalarType.STRING:
    case ScalarType.BYTES:
      return WireType.LengthDelimited
    case ScalarType.DOUBLE:
    case ScalarType.FIXED64:
    case ScalarType.SFIXED64:
      return WireType.Bit64
    case ScalarType.FLOAT:
    case ScalarType.FIXED32:
    case ScalarType.SFIXED32:
      return WireType.Bit32
    default:
      return WireType.Varint
  }
}
