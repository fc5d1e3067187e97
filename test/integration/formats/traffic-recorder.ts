// Learns the secrets of a run from the wire, so that none is missed for not having been listed.
import { onTestFinished, vi } from 'vitest'

const SECRET_FIELDS =
  /^(client_)?(assertion|secret)$|^(access_|refresh_)?token$|^(device_|user_|one_time_)?code$|^(code_verifier|password|sign_in_id)$/
const SECRET_HEADERS = ['authorization', 'dpop', 'poppy-session']
// Its value is the path to come back to.
const RESUME_COOKIE = 'poppy_resume'

/** `secrets` maps each value to what it is. `rejections` has the headers and body of each error response. */
export function recordTraffic() {
  const secrets = new Map()
  const rejections = []
  const learn = (what, value) => value && !secrets.has(value) && secrets.set(value, what)
  function recordSecretFields(fields) {
    for (const [name, value] of fields) {
      if (typeof value === 'object' && value) recordSecretFields(Object.entries(value))
      else if (SECRET_FIELDS.test(name)) learn(name, value)
    }
  }

  const { fetch } = globalThis
  const spy = vi.spyOn(globalThis, 'fetch').mockImplementation(async (url, init) => {
    const headers = new Headers(init.headers)
    for (const name of SECRET_HEADERS) learn(name, headers.get(name)?.split(' ').at(-1))
    recordSecretFields(new URL(url).searchParams)
    if (init.body) recordSecretFields(typeof init.body === 'string' ? Object.entries(JSON.parse(init.body)) : init.body)

    const response = await fetch(url, init)
    const text = await response.clone().text()
    if (response.status >= 400) rejections.push([...response.headers, text].join('\n'))
    for (const [, name, value] of response.headers.getSetCookie().map((line) => /^([^=]+)=([^;]*)/.exec(line))) {
      if (name !== RESUME_COOKIE) learn(name, value)
    }
    recordSecretFields(URL.parse(response.headers.get('location'))?.searchParams ?? [])
    if (/^\{"(?!jsonrpc|result)/.test(text)) {
      // Below the top level, `code` names an operation's error.
      recordSecretFields(Object.entries(JSON.parse(text)).filter(([, value]) => typeof value === 'string'))
    }
    return response
  })
  onTestFinished(() => spy.mockRestore())
  return { secrets, rejections, learn }
}
