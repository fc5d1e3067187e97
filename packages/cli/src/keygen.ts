import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { clientMetadata, generatePrivateJwk, importSigningKey, keySet } from '@poppy-kit/agent'
import { parseSecureUrl } from '@poppy-kit/protocol'
import { type Command, InvalidArgumentError } from 'commander'
import type { IdentityFile } from './keygen-identity.ts'

const CALLBACK_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<title>Back to your terminal</title>
<main style="font: 1.1rem system-ui; margin: 20vh 1rem; text-align: center">
  <h1>Back to your terminal</h1>
  <p>Copy this page's whole address, and paste it where <code>poppy</code> asks for it.</p>
</main>
</html>
`

export function addKeygenCommand(program: Command): void {
  program
    .command('keygen')
    .summary('write an agent identity to host')
    .description('Write an agent identity to host, for testing a deployed site that cannot reach this machine.')
    .argument('<url>', 'the HTTPS base URL at which you will publish its files', parseBaseUrl)
    .option('--name <name>', 'the name that consent pages show for the agent', 'Test agent')
    .option('--out <directory>', 'the output directory', 'poppy-agent')
    .action(async (baseUrl: URL, { name, out }: { name: string; out: string }, command: Command) => {
      const identityPath = join(out, 'identity.json')
      if (existsSync(out))
        command.error(`error: --out ${out} exists and may contain a key in use. Expected a new directory.`)
      const clientId = await writeIdentity(baseUrl, name, out)
      console.log(`Publish the three files in ${join(out, 'public')} at ${baseUrl}`)
      console.log(`${clientId} must return 200, with no redirect. Then:\n`)
      console.log(`  poppy agent https://your-site.example --identity ${identityPath}\n`)
      console.log(`${identityPath} contains the private key. Do not publish it.`)
    })
}

/** Parses the base URL, with or without a trailing slash or `/agent.json`. */
function parseBaseUrl(text: string): URL {
  const url = parseSecureUrl(text.includes('://') ? text : `https://${text}`, true)
  if (!url || /[?#]/.test(url.href) || url.hostname.endsWith('.')) {
    throw new InvalidArgumentError(
      'Expected an HTTPS URL with no query or fragment, such as https://you.example/agent/.',
    )
  }
  url.pathname = url.pathname.replace(/\/agent\.json$|\/*$/, '/')
  return url
}

async function writeIdentity(baseUrl: URL, name: string, out: string): Promise<string> {
  const resolveUrl = (file: string): string => new URL(file, baseUrl).href
  const ps384Jwk = await generatePrivateJwk('PS384')
  const identityFile: IdentityFile = {
    client_id: resolveUrl('agent.json'),
    redirect_uri: resolveUrl('callback.html'),
    private_key: await generatePrivateJwk(),
    ps384_private_key: ps384Jwk,
  }
  const key = await importSigningKey(identityFile.private_key)
  const identity = { clientId: identityFile.client_id, redirectUri: identityFile.redirect_uri, key }
  const formatJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`

  await mkdir(join(out, 'public'), { recursive: true })
  await writeFile(join(out, 'identity.json'), formatJson(identityFile), { mode: 0o600, flag: 'wx' })
  await writeFile(join(out, '.gitignore'), 'identity.json\n')
  await writeFile(
    join(out, 'public', 'agent.json'),
    formatJson(clientMetadata(identity, { name, jwksUri: resolveUrl('jwks.json') })),
  )
  await writeFile(join(out, 'public', 'jwks.json'), formatJson(keySet(key, await importSigningKey(ps384Jwk))))
  await writeFile(join(out, 'public', 'callback.html'), CALLBACK_PAGE)
  return identityFile.client_id
}
