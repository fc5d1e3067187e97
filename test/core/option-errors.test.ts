import { browserSession, createSite, oidcLogin } from 'poppy-kit/express'
import { expect, test } from 'vitest'

const createRooms = (options?) => createSite({ name: 'Rooms', origin: 'https://rooms.example', ...options })

test.each([
  [['a b'], /loginCookies\.0: expected a cookie name.*; received "a b"/],
  [[7], /loginCookies\.0: expected string or object; received 7/],
  [[{ name: 'sid', path: 'app' }], /loginCookies\.0\.path: expected a path; received "app"/],
  ['sid', /loginCookies: expected the names.*; received "sid"/],
])('the error for loginCookies: %j names the value and what is expected', (loginCookies, message) => {
  expect(() => browserSession(createRooms(), { trust: [], loginCookies })).toThrow(message)
})

test('an option error quotes no secret', () => {
  expect(() => createRooms({ store: 'redis://user:s3cret@cache/0?auth=s3cret' })).toThrow(
    'received "redis://***@cache/0?***"',
  )
  expect(() => oidcLogin({ issuer: 'https://id.example', clientId: 'rooms', clientSecret: 123456 })).toThrow(
    /clientSecret: expected string; received a number\./,
  )
})
