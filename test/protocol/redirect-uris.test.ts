import { isPrivateUseUri, removeUnusableRedirects } from '@poppy-kit/protocol'
import { expect, test } from 'vitest'

const CLIENT_ID = 'https://agent.example/client.json'
const VALID_URI = 'https://agent.example/back'

test.each([
  ['is not a string', [VALID_URI]],
  ['has a fragment', `${VALID_URI}#top`],
  ['is plain HTTP on another host', 'http://other.example/back'],
])("a public client's redirect URI that %s is removed", (_, uri) => {
  const document = removeUnusableRedirects(new URL(CLIENT_ID), { redirect_uris: [uri, VALID_URI] })
  expect(document.redirect_uris).toEqual([VALID_URI])
})

test('a private-use redirect URI must not have a fragment', () => {
  expect(['errand://back', 'errand://back#top'].map(isPrivateUseUri)).toEqual([true, false])
})
