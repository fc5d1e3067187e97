// The length of a one-time code, which is the shortest secret.
const HEAD = 6

/** Returns a function that lists which of `secrets` (a map from each value to what it is) a text holds, and where. */
export function findSecrets(secrets) {
  const byHead = new Map()
  for (const [secret, what] of secrets) {
    for (const disguise of new Set(getEncodings(secret))) {
      const head = disguise.slice(0, HEAD)
      byHead.set(head, [...(byHead.get(head) ?? []), { secret, what, disguise }])
    }
  }
  return (text) => {
    const leaks = new Map()
    for (let at = 0; at < text.length; at++) {
      for (const { secret, what, disguise } of byHead.get(text.slice(at, at + HEAD)) ?? []) {
        // Six digits would turn up inside some timestamp by chance.
        const inNumber = /^\d{6}$/.test(disguise) && /\d/.test(text[at - 1] + text[at + HEAD])
        if (!inNumber && text.startsWith(disguise, at))
          leaks.set(secret, { what, after: text.slice(Math.max(0, at - 80), at) })
      }
    }
    return [...leaks.values()]
  }
}

/** The part of a secret that is hard to guess, such as a JWT's signature, in the obvious encodings. */
function getEncodings(secret) {
  const core = secret
    .split('.')
    .at(-1)
    .replace(/^(poppy\d\d_\w\w|msi)_/, '')
  const bytes = Buffer.from(core)
  // Inside a longer text, base64 has three alignments, and the characters at either end depend on their neighbours.
  const aligned = [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)))
  const decoded = /^[\w-]{20,}$/.test(core) ? [Buffer.from(core, 'base64url')] : []
  return [
    core,
    core.replace(/^(\w{4})-(\w{4})$/, '$1$2'),
    encodeURIComponent(core),
    new URLSearchParams({ '': core }).toString().slice(1),
    ...[bytes, ...decoded].map((each) => each.toString('hex')),
    ...[...aligned, ...decoded].flatMap((each) => [
      each.toString('base64url'),
      each.toString('base64').replace(/=+$/, ''),
    ]),
  ].filter(({ length }) => length >= HEAD)
}
