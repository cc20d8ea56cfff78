import type { Shape, UnionShape } from './shape.js'

const MAX_DEPTH = 200
const MAX_PARTS = 50_000

/** Turns a schema that holds itself into a shape that holds itself. */
export class Recursion {
  private readonly open = new Map<unknown, UnionShape>()
  private readonly anchored = new Map<unknown, UnionShape>()
  private anchors = 0
  private parts = 0

  /** Throws for a schema that makes new parts without end. */
  shapeOf(source: unknown, make: () => Shape): Shape {
    const known = this.anchored.get(source) ?? this.open.get(source)
    if (known !== undefined) {
      known.anchor ??= ++this.anchors
      this.anchored.set(source, known)
      return known
    }
    if (this.open.size > MAX_DEPTH || ++this.parts > MAX_PARTS) {
      throw new RangeError(`it has more than ${MAX_DEPTH} levels or ${MAX_PARTS} parts`)
    }
    const union: UnionShape = { type: 'union', anchor: undefined, of: [] }
    this.open.set(source, union)
    const shape = make()
    this.open.delete(source)
    union.of.push(shape)
    return union.anchor === undefined ? shape : union
  }
}
