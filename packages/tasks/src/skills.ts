import { hash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { type Endpoint, parseOptions, type SiteContext } from '@poppy-kit/core'
import { ConfigError } from '@poppy-kit/protocol'
import { parse as parseYaml } from 'yaml'
import { z } from 'zod'

/**
 * The path of a `SKILL.md` or its directory, or a `.tar.gz` or `.zip` archive with the name and description in its
 * `SKILL.md`.
 */
export type SkillSource = string | { name: string; description: string; archive: string }

const INDEX_SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json'

const skillMetadataShape = {
  name: z
    .string()
    .max(64)
    .regex(/^[a-z\d]+(-[a-z\d]+)*$/, 'expected lower-case letters, digits and single dashes'),
  description: z.string().trim().min(1).max(1024),
}

export const skillSourceSchema: z.ZodType<SkillSource> = z.union([
  z.string().min(1),
  z.strictObject({
    ...skillMetadataShape,
    archive: z.string().regex(/\.(tar\.gz|tgz|zip)$/i, 'expected a .tar.gz or .zip file'),
  }),
])

interface Skill {
  name: string
  description: string
  type: 'skill-md' | 'archive'
  file: string
  contentType: string
  bytes: Buffer
}

/** Reads each skill once and computes its digest from the bytes that are served, so the two always match. */
export function loadSkills(
  site: SiteContext,
  sources: readonly SkillSource[],
): { index: object | undefined; endpoints: Endpoint[] } {
  const skills = sources.map(loadSkill)
  const duplicate = skills.find(({ name }, index) => skills.findIndex((other) => other.name === name) !== index)
  if (duplicate) throw new ConfigError('invalid_skill', `Two skills are named "${duplicate.name}". Rename one.`)

  const getSkillPath = ({ name, file }: Skill): string => `skills/${name}/${file}`
  const entries = skills.map((skill) => ({
    name: skill.name,
    description: skill.description,
    type: skill.type,
    url: site.urls.endpoint(getSkillPath(skill)),
    digest: `sha256:${hash('sha256', skill.bytes, 'hex')}`,
  }))
  const endpoints = skills.map((skill): Endpoint => {
    const headers = {
      'Content-Type': skill.contentType,
      'Cache-Control': 'no-cache',
      'X-Content-Type-Options': 'nosniff',
    }
    return {
      kind: 'api',
      path: site.urls.path(getSkillPath(skill)),
      GET: () => ({ status: 200, headers, body: skill.bytes }),
    }
  })
  return { index: skills.length > 0 ? { $schema: INDEX_SCHEMA, skills: entries } : undefined, endpoints }
}

function loadSkill(source: SkillSource): Skill {
  try {
    if (typeof source === 'string') return loadMarkdown(source)
    const isZip = /\.zip$/i.test(source.archive)
    const [file, contentType] = isZip ? ['skill.zip', 'application/zip'] : ['skill.tar.gz', 'application/gzip']
    return { ...source, type: 'archive', file, contentType, bytes: readFileSync(source.archive) }
  } catch (cause) {
    const path = typeof source === 'string' ? source : source.archive
    throw new ConfigError('invalid_skill', `The skill at ${path} cannot be used: ${(cause as Error).message}`, {
      cause,
    })
  }
}

function loadMarkdown(path: string): Skill {
  const bytes = readFileSync(statSync(path).isDirectory() ? join(path, 'SKILL.md') : path)
  const frontMatter = /^\s*---[ \t]*\r?\n(.*?)\r?\n---/s.exec(new TextDecoder().decode(bytes))?.[1]
  if (frontMatter === undefined) throw new Error('It must begin with a name and a description between two "---" lines.')
  const { name, description } = parseOptions('Its front matter', z.object(skillMetadataShape), parseYaml(frontMatter))
  return { name, description, type: 'skill-md', file: 'SKILL.md', contentType: 'text/markdown; charset=utf-8', bytes }
}
