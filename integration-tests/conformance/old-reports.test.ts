// The run that shipped with 0.1.0 is a real report with no ids.
import { runSuite, suite, type Report } from '@waybill/conformance'
import { differences, merge, parseReport, RECORDED_RUN, type matrixOf } from '@waybill/conformance/report'
import { copyFile, mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { install, node, waybill } from '../support/installed-package.js'
import { needReleases } from '../upgrade/need-releases.js'
import { buildRelease } from '../upgrade/releases.js'

type Comparison = Report & { matrix: ReturnType<typeof matrixOf> }

const releases = (await needReleases()).filter(({ version }) => version === '0.1.0')

describe.each(releases)('a report of $version', (release) => {
  let [folder, file, json] = ['', '', '']
  beforeAll(async () => {
    folder = await buildRelease(release)
    file = join(folder, 'docs/guarantees.json')
    json = await readFile(file, 'utf8')
  })

  it("is read whole, and each of its results gets the id of one of today's cases", () => {
    const report = parseReport(json)
    expect(report).toMatchObject(JSON.parse(json) as Report)
    for (const { results } of report.brokers) {
      const ids = new Set(results.map(({ id }) => id))
      expect(ids.size).toBe(191)
      expect(suite.filter(({ id }) => ids.has(id))).toHaveLength(191)
    }
  })

  it('gives the same cells in `waybill compare` as in that release', async () => {
    const project = await mkdtemp(join(tmpdir(), 'waybill-old-report-'))
    onTestFinished(() => rm(project, { recursive: true, force: true }))
    await install(project, [])
    await copyFile(file, join(project, 'node_modules/waybill', RECORDED_RUN))

    const then = JSON.parse((await node(folder, ['dist/cli.js', 'compare', '--json'])).stdout) as Comparison
    const now = JSON.parse((await waybill(project, 'compare', '--json')).stdout) as Comparison

    expect(now.brokers.map(({ results }) => results.length)).toEqual([191, 191, 191, 191, 191])
    for (const { guarantee, cells } of then.matrix) {
      expect(now.matrix.find((row) => row.guarantee === guarantee)?.cells, guarantee).toEqual(cells)
    }
  })

  it('merges with a new run, though every case has been reworded', async () => {
    const old = parseReport(json)
    const before = old.brokers.find(({ id }) => id === 'memory') ?? expect.fail('The report has no memory column')
    const cases = suite.map((each) => ({ ...each, name: `reworded ${each.id}` }))
    const rerun = 'retries.permanent-error'
    const { brokers } = await runSuite({ url: 'memory://' }, { cases, match: rerun })
    // Results are carried over only between runs with the same capabilities, and those of memory may grow.
    const fresh = { ...old, brokers: brokers.map((each) => ({ ...each, capabilities: before.capabilities })) }

    const merged = merge(old, fresh)

    expect(merged.brokers.slice(0, 4)).toEqual(old.brokers.slice(0, 4))
    const results = new Map(merged.brokers[4]?.results.map((result) => [result.id, result]))
    expect(results.get(rerun)).toMatchObject({ status: 'passed' })
    expect(results.get(rerun)).not.toHaveProperty('earlier')
    for (const result of before.results.filter(({ id }) => id !== rerun)) {
      expect(results.get(result.id)).toMatchObject({ ...result, name: `reworded ${result.id}` })
    }
    expect(differences(old, fresh).filter((line) => !line.includes('committed "no case"'))).toEqual([])
  })
})
