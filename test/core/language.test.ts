import { describe, expect, test } from 'vitest'
import { hosts } from '../support/hosts.ts'
import { send } from '../support/site.ts'
import { useSite } from '../support/suite.ts'

describe.each(hosts)('on $name', (host) => {
  const suite = useSite(host)

  /** The join endpoint responds to a request without parameters with the error page. */
  async function getPageLanguage(acceptLanguage) {
    const { url, site } = suite.testSite
    const headers = { 'accept-language': acceptLanguage }
    const response = await send(url + site.urls.path('browser'), { method: 'POST', headers })
    return /<html lang="(\w+)">/.exec(response.text)?.[1]
  }

  test.each([
    ['en;q=0.1, es;q=0.5, ca;q=0.9', 'ca'],
    ['ca;q=0.9, es', 'es'],
    ['es;q=0, ca;q=0.1', 'ca'],
    ['es;q=0', 'en'],
    ['ES-mx, en', 'es'],
    ['ca-ES, en;q=0.9, ca;q=0.8', 'ca'],
    ['cat, fr-ca', 'en'],
    ['*', 'en'],
    ['', 'en'],
    [';;,,"=q', 'en'],
  ])('Accept-Language %j selects %s', async (header, expected) => {
    expect(await getPageLanguage(header)).toBe(expected)
  })

  test('only the complete entries in the first 256 characters of Accept-Language are read', async () => {
    const padHeader = (length) => 'ca;q=0.5,'.padEnd(length, 'x')
    expect(await getPageLanguage(`${padHeader(253)},es`)).toBe('es')
    expect(await getPageLanguage(`${padHeader(254)},es`)).toBe('ca')
    expect(await getPageLanguage(`${padHeader(253)},es;q=0.1`)).toBe('ca')
  })
})
