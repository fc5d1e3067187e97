import { execFile } from 'node:child_process'
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import ts from 'typescript6'
import { readText, root } from '../../../tools/docs/pages.ts'

export const manifest = JSON.parse(readText('package.json'))

// What `npm run` and Vitest put in the environment would lead a child back into this repository.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(package|lifecycle|config_local)|NODE_PATH|VITEST)/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(':')
    .filter((directory) => !directory.startsWith(root))
    .join(':'),
  NO_COLOR: '1',
}

export async function runCommand(cwd: string, command: string, ...args: string[]) {
  try {
    return await promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 })
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`)
  }
}

/** Commits the working tree, less what git ignores, to a new repository. Returns its URL. */
export async function createGitSnapshot(directory: string): Promise<string> {
  await runCommand(root, 'git', 'init', '--quiet', '--bare', directory)
  const git = [
    `--git-dir=${directory}`,
    `--work-tree=${root}`,
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@rooms.example',
  ]
  await runCommand(root, 'git', ...git, 'add', '--all')
  await runCommand(root, 'git', ...git, 'commit', '--quiet', '--no-gpg-sign', '--message', 'Snapshot')
  const { stdout: commit } = await runCommand(directory, 'git', 'rev-parse', 'HEAD')
  return `git+file://${directory}#${commit.trim()}`
}

const INSTALL = {
  npm: ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline'],
  pnpm: ['npx', '--yes', manifest.packageManager, 'add', '--prefer-offline'],
}

/** An adopter's project in an empty directory, with the files of `site/` as TypeScript, ESM and CommonJS. */
export async function createProject(directory: string, manager: keyof typeof INSTALL, install: string[]) {
  const write = (path: string, content: string | object) => {
    mkdirSync(dirname(join(directory, path)), { recursive: true })
    writeFileSync(join(directory, path), typeof content === 'string' ? content : JSON.stringify(content))
  }
  write('package.json', { name: 'adopter', private: true })
  // pnpm requires a decision on each install script. These packages ship prebuilt binaries.
  const prebuilt = ['lmdb', 'msgpackr-extract', '@parcel/watcher', 'unrs-resolver']
  const settings = ['allowBuilds:', ...prebuilt.map((name) => `  '${name}': false`), '']
  if (manager === 'pnpm') write('pnpm-workspace.yaml', settings.join('\n'))
  const [command, ...args] = INSTALL[manager]
  await runCommand(directory, command, ...args, ...install)

  for (const [type, module] of Object.entries({ module: 'esnext', commonjs: 'commonjs' })) {
    write(`${type}/package.json`, { type })
    for (const file of readdirSync(join(import.meta.dirname, 'site'))) {
      const source = join(import.meta.dirname, 'site', file)
      const compilerOptions = { module, target: 'es2022', esModuleInterop: true }
      const { outputText } = ts.transpileModule(readFileSync(source, 'utf8'), { compilerOptions })
      write(`${type}/${file.replace(/ts$/, 'js')}`, outputText)
      copyFileSync(source, join(directory, type, file))
    }
  }
  return {
    directory,
    write,
    run: (program: string, ...rest: string[]) => runCommand(directory, program, ...rest),
  }
}
