import * as protocol from '@poppy-kit/protocol'
import { rethrowAsInvalidResponse } from '../http/response-parsing.ts'

// Wrappers of the protocol's parsers that throw a PoppyError with the code `invalid_response`.

/** Like `JSON.parse`, but rejects duplicate property names and deep nesting. */
export function parseJson(text: string): unknown {
  return rethrowAsInvalidResponse(() => protocol.parseStrictJson(text, 'The text'))
}

/** Parses a draft 0.1 `poppy.json`. */
export function parseDocumentV01(value: unknown): protocol.DocumentV01 {
  return rethrowAsInvalidResponse(() => protocol.parseDocumentV01(value))
}

/** Parses a 1.x `poppy.json`. */
export function parseDocumentV1(value: unknown): protocol.DocumentV1 {
  return rethrowAsInvalidResponse(() => protocol.parseDocumentV1(value))
}

/** Parses authorization server metadata (RFC 8414). */
export function parseIssuerMetadata(value: unknown): protocol.IssuerMetadata {
  return rethrowAsInvalidResponse(() => protocol.parseIssuerMetadata(value))
}

/** Parses protected resource metadata (RFC 9728). */
export function parseResourceMetadata(value: unknown): protocol.ResourceMetadata {
  return rethrowAsInvalidResponse(() => protocol.parseResourceMetadata(value))
}
