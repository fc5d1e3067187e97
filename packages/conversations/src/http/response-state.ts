import type { ServerResponse } from 'node:http'

/** Whether `close` has been or is about to be emitted. An HTTP/2 response has `destroyed` on its stream only. */
export function isResponseClosed(response: ServerResponse): boolean {
  return ((response as { stream?: ServerResponse }).stream ?? response).destroyed
}
