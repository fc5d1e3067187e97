import { spawnSync } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Block, createTempDirectory, root } from './pages.ts'

/** A library that ships no types leaves its callbacks' parameters untyped, which is not an error in a sample. */
const UNTYPED_LIBRARY = /error TS70(06|16|19|31):/

/** Compiles each `ts` block as a module of its own, beside its host's file in `ambient/`. Returns the errors. */
export function findTypeErrors(blocks: Block[]): string[] {
  const samples = blocks.filter(({ language }) => language === 'ts' || language === 'typescript')
  return [...compileSamples('express', samples), ...compileSamples('koa', samples)]
}

function compileSamples(host: Block['host'], all: Block[]): string[] {
  const samples = all.filter((sample) => sample.host === host)
  if (samples.length === 0) return []
  const directory = createTempDirectory()
  try {
    for (const [index, { hidden, code }] of samples.entries()) {
      writeFileSync(join(directory, `${index}.ts`), `${hidden}\n${code}\nexport {}\n`)
    }
    const config = {
      extends: join(root, 'tsconfig.json'),
      compilerOptions: {
        declaration: false,
        isolatedDeclarations: false,
        noUnusedLocals: false,
        noUnusedParameters: false,
      },
      include: ['*.ts', ...['site', host].map((name) => join(import.meta.dirname, `ambient/${name}.d.ts`))],
    }
    writeFileSync(join(directory, 'tsconfig.json'), JSON.stringify(config))
    const tsc = join(root, 'node_modules/typescript/bin/tsc')
    const run = spawnSync(process.execPath, [tsc, '--pretty', 'false'], { cwd: directory, encoding: 'utf8' })
    if (run.status !== 0 && !run.stdout) throw new Error(`The compiler failed: ${run.stderr}`)
    return run.stdout
      .split(/\n(?! )/)
      .filter((error) => error && !UNTYPED_LIBRARY.test(error))
      .map((error) =>
        error.replace(/^(\d+)\.ts\((\d+),\d+\)/, (_, index, lineInFile) => {
          const { page, line, hidden } = samples[index]
          return `${page}:${line + Number(lineInFile) - hidden.split('\n').length - 1}`
        }),
      )
  } finally {
    rmSync(directory, { recursive: true })
  }
}
