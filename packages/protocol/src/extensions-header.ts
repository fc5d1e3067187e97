import { parseList } from 'structured-headers'

/** Extension names with the one major version of each that an agent uses. */
export type Extensions = ReadonlyMap<string, string>

export const NO_EXTENSIONS: Extensions = new Map()

/** Parses `Poppy-Extensions`. A malformed header declares no extensions and is not an error (1.0 §3.4). */
export function parseExtensions(header: string | undefined): Extensions {
  if (!header) return NO_EXTENSIONS
  const declared = new Map<string, string>()
  try {
    for (const [name, parameters] of parseList(header)) {
      const version = parameters.get('v')
      if (typeof name === 'string' && typeof version === 'string') declared.set(name, version)
    }
  } catch {
    return NO_EXTENSIONS
  }
  return declared
}
