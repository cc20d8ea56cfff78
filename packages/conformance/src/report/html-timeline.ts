import { isFault, type TimelineEntry } from '../timeline.js'
import { tag, type Safe } from './html-tag.js'

const number = new Intl.NumberFormat('en')

/** A lane for each actor, to scale and with the faults across all lanes, and below it the same steps in words. */
export function timeline(steps: readonly TimelineEntry[]): Safe {
  if (steps.length === 0) return tag``
  const drawn = steps.filter(({ type }) => type !== 'omitted')
  const times = drawn.map(({ atMs }) => atMs)
  const [first, last] = [Math.min(...times), Math.max(...times)]
  const place = ({ atMs }: TimelineEntry): string =>
    `left:${((100 * (atMs - first)) / (last - first || 1)).toFixed(1)}%`
  const rules = drawn.filter(isFault).map((step) => tag`<i class="rule" style="${place(step)}"></i>`)
  const dot = (step: TimelineEntry): Safe =>
    tag`<i class="dot ${kindOf(step)}" style="${place(step)}" title="${time(step.atMs)}: ${step.type} ${step.subject}"></i>`
  const lanes = [...new Set(drawn.map(({ actor }) => actor))].map(
    (actor) =>
      tag`<span>${actor}</span><div class="lane">${rules}${drawn.filter((step) => step.actor === actor).map(dot)}</div>`,
  )
  const axis = tag`<span></span><div class="axis"><span>${time(first)}</span><span>${time(last)}</span></div>`
  return tag`<div class="lanes" aria-hidden="true">${lanes}${axis}</div><ol class="steps">${steps.map(item)}</ol>`
}

function item(step: TimelineEntry): Safe {
  const { atMs, actor, type, subject } = step
  return tag`\n<li class="${kindOf(step)}"><span>${time(atMs)}</span><span>${actor}</span><b>${type}</b><span>${subject}</span></li>`
}

function kindOf(step: TimelineEntry): string {
  if (isFault(step)) return 'fault'
  return step.type === 'healed' || step.type === 'omitted' ? step.type : 'step'
}

function time(ms: number): string {
  return `${number.format(ms)} ms`
}
