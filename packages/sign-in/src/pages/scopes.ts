import { createTranslator, getLanguage, type Html, html, type RequestContext } from '@poppy-kit/core'
import type { ScopeHint } from '@poppy-kit/protocol'

/** A scope as pages display it. */
export interface ScopeDisplayInfo {
  /** The declared name of the scope. */
  name: string
  /** The description, in the page's language if a translation exists. */
  description: string
  /** The kind of changes that the scope allows, if the site declared it. */
  changes?: ScopeHint['changes']
  /** Whether the scope exposes personal data, if the site declared it. */
  personalData?: boolean
}

/** The descriptions of the built-in scopes. */
const strings = {
  en: {
    'scope.poppy:read': 'See your account',
    'scope.poppy:write': 'Make changes in your account',
    'scope.poppy:browser-sign-in': 'Log its own browser in to this website as you, with only these permissions',
  },
  ca: {
    'scope.poppy:read': 'Veure el teu compte',
    'scope.poppy:write': 'Fer canvis al teu compte',
    'scope.poppy:browser-sign-in':
      'Iniciar la sessió en aquest web en nom teu amb el seu navegador, només amb aquests permisos',
  },
  es: {
    'scope.poppy:read': 'Ver tu cuenta',
    'scope.poppy:write': 'Hacer cambios en tu cuenta',
    'scope.poppy:browser-sign-in': 'Iniciar sesión en esta web en tu nombre con su navegador, solo con estos permisos',
  },
}

export function renderScopeList(scopes: readonly ScopeDisplayInfo[]): Html {
  return html`<ul>${scopes.map(({ description }) => html`<li>${description}</li>`)}</ul>`
}

/** A site translates its own descriptions with the strings `scope.<name>`. */
export function describeScopes(ctx: RequestContext, names: readonly string[]): ScopeDisplayInfo[] {
  const { site } = ctx
  const t = createTranslator(ctx, strings)
  const translated = site.pages.strings?.[getLanguage(ctx)]
  return names.map((name) => {
    const key = `scope.${name}` as keyof typeof strings.en
    const declared = site.scopes.declared.get(name)
    const isBuiltIn = key in strings.en && (!declared || declared.description === strings.en[key])
    const description = isBuiltIn ? t(key) : (translated?.[key] ?? declared?.description ?? name)
    return { name, description, changes: declared?.hint?.changes, personalData: declared?.hint?.personal_data }
  })
}
