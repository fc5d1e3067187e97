import { type GuardedRoute, type HostAdapter, html } from '@poppy-kit/core'
import { renderRows } from '../components.ts'
import type { ConsolePage } from '../context.ts'

const GROUPS: [access: GuardedRoute['access'], heading: string, explanation: string][] = [
  ['scoped', 'With permission', "An agent needs the listed scopes, and then acts as its user's account."],
  ['optional', 'Open to every agent', 'An agent acts as the account only if scopes are listed and it has them.'],
  ['refused', 'Closed to agents', 'Every agent is rejected.'],
  ['unlisted', 'With rules of their own', 'The routes of these applications and MCP servers cannot be listed here.'],
]

export function createAccessPage(
  listGuardedRoutes: (layers: ReturnType<HostAdapter['listLayers']>) => GuardedRoute[],
): ConsolePage {
  return {
    async GET({ ctx }) {
      const routes = Map.groupBy(
        listGuardedRoutes(ctx.adapter.listLayers(ctx.frameworkRequest)),
        ({ access }) => access,
      )
      const groups = GROUPS.map(([access, heading, explanation]) => {
        const rows = routes
          .get(access)
          ?.map(
            ({ method, path, scopes }) =>
              html`<code>${method} ${path}</code><span class="tags">${scopes.map((scope) => html`<span class="tag">${scope}</span>`)}</span>`,
          )
        return rows && html`<h2>${heading}</h2><p class="soft">${explanation}</p>${renderRows(rows, '')}`
      })
      return {
        section: 'access',
        title: 'Access',
        content: html`<p>On any route that is not listed here, an agent is anonymous and reaches no account.</p>${groups}`,
      }
    },
  }
}
