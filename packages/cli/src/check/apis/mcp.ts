import { randomUUID } from 'node:crypto'
import { parseChallenges } from '@poppy-kit/agent'
import { getWellKnownUrl, parseResourceMetadata, RESOURCE_METADATA_PATH } from '@poppy-kit/protocol'
import { type Company, createRecorder } from '../runner/company.ts'
import { assertCheck, formatValue } from '../runner/findings.ts'
import type { HttpRequest } from '../runner/http-client.ts'
import { assertReachable, assertRejected, describeResponse, parseJsonResponse } from '../runner/responses.ts'
import { offersSignIn, VERSION_ADAPTERS } from '../runner/version-adapters.ts'

/** Creates an MCP `ping`, which calls no tool and opens no MCP session. */
export function createPingRequest(url: string): HttpRequest {
  const headers = { accept: 'application/json, text/event-stream' }
  return { url, headers, json: { jsonrpc: '2.0', id: 1, method: 'ping' } }
}

/** Checks an MCP server and its resource metadata, and returns whether the server is reachable. */
export async function checkMcpServer(company: Company, url: string): Promise<boolean> {
  const { context, issuer, version } = company
  const recorder = createRecorder(company, 'apis')
  const response = await recorder.runCheck(
    {
      rule: ['D01-API-1', 'V1-API-1'],
      check: `${url} is an MCP server`,
      fix: 'Serve Streamable HTTP at that exact URL, or stop listing it.',
    },
    async () => {
      const response = await context.httpClient.send(createPingRequest(url))
      if (response.body.jsonrpc !== '2.0') assertReachable(response)
      return response
    },
  )
  if (!response || !issuer) return Boolean(response)

  const metadataUrl = getWellKnownUrl(RESOURCE_METADATA_PATH, url)
  const isProtected = response.status === 401
  const { requiresMcpMetadata } = VERSION_ADAPTERS[version]
  if (!requiresMcpMetadata && !isProtected) {
    // A server that is used only signed out needs no metadata.
    const absent = await context.httpClient.send({ url: metadataUrl }).then(
      ({ status }) => status === 404,
      () => false,
    )
    if (absent) return true
  }
  const metadata = await recorder.runCheck(
    {
      rule: ['D01-MCP-4', 'V1-MCP-1'],
      check: "The MCP server's metadata names its URL",
      fix: `Serve { "resource": "${url}", "authorization_servers": ["${issuer.issuer}"] } at ${metadataUrl}.`,
    },
    async () => {
      const metadata = parseResourceMetadata(parseJsonResponse(await context.httpClient.send({ url: metadataUrl })))
      assertCheck(
        metadata.resource === url,
        `resource is ${formatValue(metadata.resource)}. Expected ${formatValue(url)}.`,
      )
      return metadata
    },
  )
  if (metadata && (requiresMcpMetadata || offersSignIn(company))) {
    const servers = metadata.authorization_servers
    recorder.recordCheck(
      {
        rule: ['D01-MCP-4', 'V1-MCP-2'],
        check: "The MCP server's metadata names the issuer",
        fix: `List "${issuer.issuer}".`,
      },
      !servers?.includes(issuer.issuer) && `authorization_servers is ${formatValue(servers)}.`,
    )
  }
  if (isProtected) {
    const challenge = response.headers.get('www-authenticate')
    recorder.recordCheck(
      {
        rule: ['D01-MCP-5', 'V1-MCP-4'],
        check: "The MCP server's challenge points to its metadata",
        fix: `Send WWW-Authenticate: Bearer resource_metadata="${metadataUrl}".`,
      },
      !parseChallenges(challenge).some(({ params }) => params.resource_metadata) &&
        `${describeResponse(response)} WWW-Authenticate is ${formatValue(challenge ?? undefined)}.`,
    )
    await recorder.runCheck(
      {
        rule: ['D01-ERR-1', 'V1-ERR-2'],
        check: 'The MCP server rejects an unknown token',
        fix: 'Respond with 401 and WWW-Authenticate: Bearer error="invalid_token".',
      },
      async () => {
        const request = createPingRequest(url)
        const headers = { ...request.headers, authorization: `Bearer ${randomUUID()}` }
        assertRejected(await context.httpClient.send({ ...request, headers }), [401], 'invalid_token')
      },
    )
  }
  return true
}
