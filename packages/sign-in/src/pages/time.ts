import type { Language } from '@poppy-kit/core'

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const

function toLargestUnit(seconds: number): { amount: number; unit: (typeof UNITS)[number][0] } {
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? UNITS[2]
  return { amount: seconds / length, unit }
}

// Formatters are cached, because constructing one loads locale data and costs far more than formatting.
const durationFormats = new Map<string, Intl.NumberFormat>()
const relativeTimeFormats = new Map<string, Intl.RelativeTimeFormat>()

/** Rounds up, so that access never lasts longer than the user was told. */
export function formatDuration(language: Language, seconds: number): string {
  const { amount, unit } = toLargestUnit(seconds)
  const format = durationFormats.getOrInsertComputed(
    language + unit,
    () => new Intl.NumberFormat(language, { style: 'unit', unit, unitDisplay: 'long' }),
  )
  return format.format(Math.ceil(amount))
}

/** Formats a time such as "3 hours ago", which does not depend on the user's time zone. */
export function formatRelativeTime(language: Language, date: Date): string {
  const { amount, unit } = toLargestUnit((Date.now() - date.getTime()) / 1000)
  const numeric = amount < 1 ? 'auto' : 'always'
  const format = relativeTimeFormats.getOrInsertComputed(
    language + numeric,
    () => new Intl.RelativeTimeFormat(language, { numeric }),
  )
  return amount < 1 ? format.format(0, 'second') : format.format(-Math.floor(amount), unit)
}
