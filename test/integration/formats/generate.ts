// Writes the fixture. Never replace one that has been released: see CONTRIBUTING.md.
// npx vitest run --config test/integration/formats/vitest.generate.config.ts
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { fileStore } from 'poppy-kit/file-store'
import { expect, test } from 'vitest'
import { hosts } from '../../support/hosts.ts'
import { createTempDirectory } from '../../support/stores.ts'
import { FIXTURE, LMDB_FILES } from './fixture.ts'
import { runAllFlows } from './full-run.ts'
import { startFullSite } from './full-site.ts'
import { observeStore } from './observed-store.ts'

test('the fixture is written from a full run on a file store', async () => {
  const directory = createTempDirectory()
  const files = fileStore(directory)
  const store = observeStore(files)
  const company = await startFullSite(hosts[1], store)
  const held = await runAllFlows(company)
  await company.close()
  await files.close()
  expect(company.servers.flatMap(({ errors }) => errors)).toEqual([])

  const at = Date.now()
  const live = [...store.entries.values()].filter(({ expiresAt }) => !(expiresAt <= at))
  const save = (name, content) => writeFileSync(join(FIXTURE, name), content)
  mkdirSync(FIXTURE, { recursive: true })
  save('held.json', `${JSON.stringify({ at, held }, null, 2)}\n`)
  save(
    'entries.jsonl',
    live
      .map((entry) => `${JSON.stringify(entry)}\n`)
      .sort()
      .join(''),
  )
  for (const name of LMDB_FILES) save(`${name}.gz`, gzipSync(readFileSync(join(directory, name)), { level: 9 }))
})
