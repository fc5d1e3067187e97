import { describe, expect, test } from 'vitest'
import { checkUrl, isOnWebsite } from '../../packages/agent/src/http/addresses.ts'

// These are pure functions: no test in this file opens a connection.
const getUrlErrorCode = (url, allow = {}) => {
  try {
    return checkUrl(url, allow) && 'ok'
  } catch (error) {
    return error.code
  }
}

describe('checkUrl', () => {
  test.each([
    'https://localhost/',
    'https://LOCALHOST./',
    'https://shop.localhost/',
    'https://127.0.0.1/',
    'https://0x7f.1/',
    'https://2130706433/',
    'https://[::1]/',
    'https://[::ffff:127.0.0.1]/',
  ])('accepts %s only with allow.loopback', (url) => {
    expect(getUrlErrorCode(url)).toBe('private_address')
    expect(getUrlErrorCode(url, { privateAddresses: true })).toBe('private_address')
    expect(getUrlErrorCode(url, { loopback: true })).toBe('ok')
  })

  test.each([
    'https://10.1.2.3/',
    'https://192.168.0.7/',
    'https://169.254.1.1/',
    'https://100.64.0.1/',
    'https://0.0.0.0/',
    'https://[fd00::1]/',
    'https://[fe80::1]/',
    'https://[::ffff:10.0.0.1]/',
    'https://intranet/',
    'https://printer.local./',
    'https://db.corp.internal/',
  ])('accepts %s only with allow.privateAddresses', (url) => {
    expect(getUrlErrorCode(url)).toBe('private_address')
    expect(getUrlErrorCode(url, { loopback: true })).toBe('private_address')
    expect(getUrlErrorCode(url, { privateAddresses: true })).toBe('ok')
  })

  test.each(['http://rooms.example/', 'https://ada:pw@rooms.example/', 'javascript:alert(1)', 'file:///x', '/api'])(
    'V1-DISC-5 rejects %s with every allow option set',
    (url) => {
      expect(getUrlErrorCode(url, { loopback: true, privateAddresses: true, otherPorts: true })).toBe('insecure_url')
    },
  )

  test('V1-DISC-3 accepts a port other than 443 only with allow.otherPorts', () => {
    expect(getUrlErrorCode('https://rooms.example:443/')).toBe('ok')
    expect(getUrlErrorCode('https://rooms.example:8443/')).toBe('insecure_url')
    expect(getUrlErrorCode('https://rooms.example:8443/', { otherPorts: true })).toBe('ok')
  })

  test('omits the password and query of a rejected URL from the message', () => {
    expect(() => checkUrl('https://ada:pw@rooms.example/a?code=x', {})).toThrow(/^https:\/\/rooms.example\/a is not/)
  })
})

test.each([
  ['https://rooms.example/a', true],
  ['https://pay.rooms.example/a', true],
  ['https://otherrooms.example/', false],
  ['https://rooms.example.evil.example/', false],
])('isOnWebsite(%s) is %s', (url, expected) => {
  expect(isOnWebsite(new URL(url), { origin: 'https://www.rooms.example', domain: 'rooms.example' })).toBe(expected)
})
