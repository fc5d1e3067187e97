import { readFile } from 'node:fs/promises'
import { generateSigningKey, hostIdentity, type Identity } from '@poppy-kit/agent/node'
import { VERSIONS, type Version } from '@poppy-kit/protocol'
import { type Command, Option } from 'commander'
import { readIdentity } from '../keygen-identity.ts'
import { createAllowOptions, isLoopbackUrl, parseSite } from '../site-argument.ts'
import { checkFile } from './check-file.ts'
import { checkSite } from './check-site.ts'
import type { Report } from './report.ts'
import { formatReport } from './report-text.ts'
import { getUrlError } from './runner/http-client.ts'
import type { SignInCheckOptions } from './signed-in/check-signed-in.ts'
import { type NamedRoute, parseNamedRoute } from './signed-in/route-selection.ts'
import { authorizeInTerminal } from './signed-in/terminal-authorization.ts'

interface CheckFlags {
  signIn?: boolean
  signInVersion?: Version
  route?: NamedRoute[]
  file?: string
  identity?: string
  json?: boolean
  allowPrivate?: boolean
}

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .summary('check a site for protocol conformance')
    .description(
      'Check a site in each version that it offers. Exits with 0, with 1 for faults, or with 2 for a usage error.',
    )
    .argument('[url]', 'the site', parseSite)
    .option('--file <path>', 'check a poppy.json on disk instead, without sending a request')
    .option(
      '--identity <file>',
      'from poppy keygen; required for authenticated checks unless the site runs on this machine',
    )
    .addOption(
      new Option('--sign-in', 'sign in once in a browser, and check each published GET as the account').conflicts(
        'file',
      ),
    )
    .addOption(
      new Option('--sign-in-version <version>', 'the version to sign in with; defaults to the newest').choices(
        VERSIONS,
      ),
    )
    .option(
      '--route <route>',
      'with --sign-in, also call "METHOD /path [json]", even if it writes; repeatable',
      (text, routes: NamedRoute[] = []) => [...routes, parseNamedRoute(text)],
    )
    .option('--allow-private', 'also allow private addresses, and ports other than 443')
    .option('--json', 'print the report as JSON')
    .action(async (site: URL | undefined, flags: CheckFlags, command: Command) => {
      const report = await createReport(site, flags, (message) => command.error(`error: ${message}`))
      const useColor = Boolean(process.stdout.isTTY) && process.stdout.hasColors()
      console.log(flags.json ? JSON.stringify(report, null, 2) : formatReport(report, useColor))
      process.exitCode = report.ok ? 0 : 1
    })
}

async function createReport(
  site: URL | undefined,
  flags: CheckFlags,
  failWithUsageError: (message: string) => never,
): Promise<Report> {
  const { file, allowPrivate = false } = flags
  if (!flags.signIn && (flags.route || flags.signInVersion))
    return failWithUsageError('--route and --sign-in-version require --sign-in.')
  if (file !== undefined) {
    const bytes = await readFile(file).catch((error) =>
      failWithUsageError(`--file ${file} cannot be read: ${error.code}.`),
    )
    return checkFile(file, bytes, site, allowPrivate)
  }
  if (!site) return failWithUsageError('No site was specified. Expected a <url> argument or --file <path>.')

  const allow = createAllowOptions(site, allowPrivate)
  const problem = getUrlError(site.href, allow)
  if (problem) return failWithUsageError(`${problem} To allow it, add --allow-private.`)

  const createSignInOptions = (identity: Identity): SignInCheckOptions | undefined =>
    flags.signIn
      ? {
          authorize: (session) => authorizeInTerminal(session, identity),
          version: flags.signInVersion,
          routes: flags.route,
        }
      : undefined
  if (flags.identity) {
    const { ps384Key, ...identity } = await readIdentity(flags.identity).catch((error) =>
      failWithUsageError(error.message),
    )
    if (identity.key.alg !== 'ES256')
      return failWithUsageError(
        `The key of --identity has alg ${identity.key.alg}. Expected ES256, which both versions accept.`,
      )
    return checkSite(site, { allow, identity, ps384Key, signIn: createSignInOptions(identity) })
  }
  if (!isLoopbackUrl(site)) {
    if (flags.signIn)
      return failWithUsageError(
        `--sign-in requires --identity, because ${site.host} cannot reach an agent on this machine.`,
      )
    return checkSite(site, { allow })
  }
  const ps384Key = await generateSigningKey('PS384')
  const identity = await hostIdentity({ name: 'poppy check', additionalKeys: [ps384Key] })
  return checkSite(site, { allow, identity, ps384Key, signIn: createSignInOptions(identity) }).finally(identity.close)
}
