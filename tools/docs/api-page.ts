import { join, relative } from 'node:path'
import GithubSlugger from 'github-slugger'
import ts from 'typescript6'
import { entry } from '../../tsdown.config.ts'
import { renderTable } from './markdown.ts'
import { root } from './pages.ts'

/** The types that get a section though no entry exports them, since adopters write or read their members. */
const UNEXPORTED =
  /(Options|Limits|Hooks|Texts|Rule|Source)$|^Event(Details|Subject)$|^(Alternative|Attachments|Speech|MessageText)$/

type Declaration = ts.Declaration & { name: ts.Identifier }

function isKitSource(node: ts.Node): boolean {
  return /^packages\/[^/]+\/src\//.test(relative(root, node.getSourceFile().fileName))
}

function isType(node: ts.Node): boolean {
  return ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)
}

function getDocComment(node: ts.Node): { text: string; examples: string[] } {
  const doc = ts.getJSDocCommentsAndTags(node).findLast(ts.isJSDoc)
  const toText = (comment) => (ts.getTextOfJSDocComment(comment) ?? '').replace(/\{@link (.*?) ?\}/g, '`$1`')
  const examples = doc?.tags?.filter(({ tagName }) => tagName.text === 'example') ?? []
  return { text: toText(doc?.comment), examples: examples.map(({ comment }) => toText(comment)) }
}

/** A class's undocumented fields and its constructor are the kit's own wiring, unless it is an error. */
function getPublicMembers(node: ts.Node): ts.Node[] {
  if (ts.isInterfaceDeclaration(node)) return [...node.members]
  if (!ts.isClassDeclaration(node)) return []
  const isError = node.name.text.endsWith('Error')
  return node.members.filter((member) => {
    const hidden = ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier
    if (hidden || member.name?.getText().match(/^[#[]/)) return false
    const isPlainField = ts.isPropertyDeclaration(member) && !ts.isTypeReferenceNode(member.type ?? member)
    const isOwnField = isPlainField && member.type?.kind !== ts.SyntaxKind.UnknownKeyword
    const isSignature = ts.isMethodDeclaration(member) && !(member.body && hasOverloads(node, member))
    return isError || isOwnField || isSignature || ts.isGetAccessor(member) || getDocComment(member).text
  })
}

function hasOverloads(owner: ts.ClassDeclaration, member: ts.ClassElement): boolean {
  return owner.members.filter(({ name }) => name?.getText() === member.name.getText()).length > 1
}

/** Where the part of a declaration that a caller sees ends. */
function getSignatureEnd(node): number {
  if (node.members) return node.members.pos - 1
  return node.body?.pos ?? (node.initializer && node.type ? node.type.end : node.end)
}

function getSignature(node: ts.Node): string {
  return node
    .getSourceFile()
    .text.slice(node.getStart(), getSignatureEnd(node))
    .replace(/^(export |override |readonly |async )+/, '')
    .replace(/\b[a-z]+\.(?=[A-Z])/g, '')
    .trim()
}

function toSingleLine(code: string): string {
  return code
    .replace(/\/\*\*.*?\*\/|\/\/ .*?\n/gs, '')
    .replace(/([^\s{(,|<:])\n(?=\s*[\w'])/g, '$1;\n')
    .replace(/\s+/g, ' ')
    .replace(/\( /g, '(')
    .replace(/,? \)/g, ')')
}

class Reference {
  readonly #checker: ts.TypeChecker
  readonly #program: ts.Program
  /** The anchor of each declaration that has a section. */
  readonly #described = new Map<ts.Declaration, string>()
  readonly #slugger = new GithubSlugger()

  constructor() {
    const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile)
    const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root)
    const files = Object.values(entry).map((path) => join(root, path))
    this.#program = ts.createProgram(files, { ...options, types: [] })
    this.#checker = this.#program.getTypeChecker()
  }

  getExports(name: string): Map<string, Declaration> {
    const module = this.#checker.getSymbolAtLocation(this.#program.getSourceFile(join(root, entry[name])))
    const symbols = this.#checker.getExportsOfModule(module).sort((a, b) => a.name.localeCompare(b.name, 'en'))
    return new Map(symbols.map((symbol) => [symbol.name, this.#getDeclaration(symbol)]))
  }

  /** Sections for the declarations that have none yet: first the values, then the types that they lead to. */
  renderSections(declarations: Declaration[], getNote = (_name: string) => ''): string[] {
    const all = new Set(declarations.filter((node) => isKitSource(node) && !this.#described.has(node)))
    for (const node of all) {
      for (const used of this.#findReferencedTypes(node)) {
        if (!this.#described.has(used) && UNEXPORTED.test(used.name.text)) all.add(used)
      }
    }
    const sorted = [...all].sort(
      (a, b) => Number(isType(a)) - Number(isType(b)) || a.name.text.localeCompare(b.name.text, 'en'),
    )
    for (const node of sorted) this.#described.set(node, this.#slugger.slug(node.name.text))
    return sorted.map((node) => this.#renderSection(node, declarations.includes(node) ? getNote(node.name.text) : ''))
  }

  renderLink(node: Declaration): string {
    const anchor = this.#described.get(node)
    return anchor ? `[\`${node.name.text}\`](#${anchor})` : `\`${node.name.text}\``
  }

  #getDeclaration(symbol: ts.Symbol): Declaration {
    const target = symbol.flags & ts.SymbolFlags.Alias ? this.#checker.getAliasedSymbol(symbol) : symbol
    const declaration = target.declarations?.[0]
    // Each host's `Site` is core's, with its type argument given.
    const isHostSite = declaration && ts.isTypeAliasDeclaration(declaration) && target.name === 'Site'
    return isHostSite ? this.#getDeclaration(this.#checker.getSymbolAtLocation(declaration.type.typeName)) : declaration
  }

  #findReferencedTypes(declaration: Declaration): Declaration[] {
    const found = new Set<Declaration>()
    for (const part of [declaration, ...getPublicMembers(declaration)]) {
      const visit = (node: ts.Node): void => {
        if (node.pos >= getSignatureEnd(part)) return
        const name = ts.isTypeReferenceNode(node)
          ? node.typeName
          : ts.isExpressionWithTypeArguments(node) && node.expression
        const symbol = name && this.#checker.getSymbolAtLocation(name)
        const used = symbol && this.#getDeclaration(symbol)
        if (used && isKitSource(used) && !ts.isTypeParameterDeclaration(used)) found.add(used)
        ts.forEachChild(node, visit)
      }
      visit(part)
    }
    found.delete(declaration)
    return [...found]
  }

  #renderSection(node: Declaration, note: string): string {
    const { text, examples } = getDocComment(node)
    const members = getPublicMembers(node).map((member) => [
      `\`${toSingleLine(getSignature(member))}\``,
      getDocComment(member).text,
    ])
    const types = this.#findReferencedTypes(node)
      .filter((used) => this.#described.has(used))
      .map((used) => this.renderLink(used))
    const signature = getSignature(node)
    const code = signature === `interface ${node.name.text}` ? examples : [signature, ...examples]
    return [
      `### ${node.name.text}`,
      `${text} ${note}`.trim(),
      code.length > 0 && `\`\`\`js\n${code.join('\n\n')}\n\`\`\``,
      members.length > 0 && renderTable(['Member', 'Notes'], members),
      types.length > 0 && `See ${types.join(', ')}.`,
    ]
      .filter(Boolean)
      .join('\n\n')
  }
}

export function renderApiPage(): string {
  const reference = new Reference()
  const [express, koa, shared] = ['express', 'koa', 'index'].map((name) => reference.getExports(name))
  const koaOnly = [...koa].filter(([name]) => !express.has(name)).map(([, node]) => node)
  const getAvailabilityNote = (name) => {
    if (express.has(name) !== koa.has(name)) return koa.has(name) ? 'Koa only.' : 'Express only.'
    return express.has(name) ? '' : 'From `poppy-kit`.'
  }

  const renderPart = (title: string, nodes: Declaration[], getNote?): string[] => {
    const sections = reference.renderSections(nodes, getNote)
    const values = nodes.filter((node) => !isType(node)).map((node) => reference.renderLink(node))
    return [`## ${title}`, `${values.join(', ')}. The types follow them.`, ...sections]
  }
  return [
    '# API reference',
    'The public exports, and the types that they take and return. Signatures are those of Express: on Koa, read `Context` ' +
      'for `Request`. Default limits are in [Limits](limits.md).',
    ...renderPart(
      '`poppy-kit/express`, `poppy-kit/koa` and `poppy-kit`',
      [...new Set([...express.values(), ...koaOnly, ...shared.values()])],
      getAvailabilityNote,
    ),
    ...Object.keys(entry)
      .filter((name) => !['express', 'koa', 'index'].includes(name))
      .flatMap((name) => renderPart(`\`poppy-kit/${name}\``, [...reference.getExports(name).values()])),
  ].join('\n\n')
}
