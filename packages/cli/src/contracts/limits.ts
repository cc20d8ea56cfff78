import { PAYLOAD } from './history.js'
import { FUNCTIONS, VARIES, type Present } from './present.js'
import { BY_LAYOUT, UNDESCRIBED } from './shapes/describe.js'
import { COERCION, FALLBACK, placesOf } from './shapes/shape.js'

/** What a library does by itself is known by its name. */
const OF_THE_LIBRARY = new RegExp(
  `^(format |(greater|less)_than |${COERCION}$|${FALLBACK}$|${BY_LAYOUT}$|(exclusive union|intersection|.*record)$)`,
)

/** The places where the application's own code decides, so that a change there shows only if a sample meets it. */
export function limitsOf({ kind, messages }: Present): string[] {
  return Object.entries(messages).flatMap(([label, { recorded }]) => {
    const prefix = label === PAYLOAD && !kind.endsWith('channel') ? '' : `${label}: `
    const ofSchema = [...placesOf(recorded.schema)].flatMap(([shape, path]) => {
      if (shape.type !== 'code') return []
      const does =
        shape.does[0] === UNDESCRIBED ? [UNDESCRIBED] : shape.does.filter((each) => !OF_THE_LIBRARY.test(each))
      return does.length === 0 ? [] : `payload${path} (${[...new Set(does)].join(', ')})`
    })
    const ofFunctions = FUNCTIONS.filter((name) => recorded[name] === VARIES).map(
      (name) => `${name} (differs in each call)`,
    )
    return [...ofSchema, ...ofFunctions].map((place) => prefix + place)
  })
}
