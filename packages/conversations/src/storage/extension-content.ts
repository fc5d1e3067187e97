import { type Extensions, isJsonObject, type JsonObject } from '@poppy-kit/protocol'
import type { StoredMessage } from './records.ts'

/** A name without a domain belongs to the protocol (1.0 §3.3). */
export function isCompanyExtension(name: string): boolean {
  return name.includes('/')
}

/** Returns the stored form of a message's `extensions`. Content is dropped if `getVersion` returns no version for it. */
export function toExtensionFields(
  contentByName: JsonObject | undefined,
  getVersion: (name: string) => string | undefined,
): Pick<StoredMessage, 'extensions' | 'extensionVersions'> {
  const extensions: Record<string, JsonObject> = {}
  const extensionVersions: Record<string, string> = {}
  for (const [name, content] of Object.entries(contentByName ?? {})) {
    const version = getVersion(name)
    if (version === undefined || !isJsonObject(content)) continue
    extensions[name] = content
    extensionVersions[name] = version
  }
  return Object.keys(extensions).length > 0 ? { extensions, extensionVersions } : {}
}

/** Returns the content that a reader may see: that of the extensions it declared at the same version (1.0 §8.4). */
export function getDeclaredContent(
  { extensions = {}, extensionVersions = {} }: StoredMessage,
  declared: Extensions,
): Record<string, JsonObject> {
  return Object.fromEntries(
    Object.entries(extensions).filter(([name]) => declared.get(name) === extensionVersions[name]),
  )
}
