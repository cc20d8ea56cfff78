/** The page's style sheet. A verdict is always a word too, so that nothing depends on telling colours apart. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f6f7f9; --line: #dfe3e8; --ink: #1a2029; --soft: #566170;
  --green: #11632f; --green-fill: #dcf4e3; --blue: #174ea6; --blue-fill: #dfebfd;
  --amber: #7a4a00; --amber-fill: #fdeec8; --grey-fill: #e8ebef; --red: #b3261e; --red-fill: #fdecea;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151b; --panel: #191f27; --line: #2c3541; --ink: #e6eaf0; --soft: #9ba7b6;
    --green: #86e0a3; --green-fill: #15351f; --blue: #9cc3ff; --blue-fill: #172d4e;
    --amber: #f3c969; --amber-fill: #3b2e10; --grey-fill: #2a323d; --red: #ff9088; --red-fill: #38191a;
  }
}
* { box-sizing: border-box }
body {
  max-width: 80rem; margin: 0 auto; padding: 2rem 1.5rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.45 Inter, system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0 0 .5rem; font-size: 1.9rem; line-height: 1.2; letter-spacing: -.02em }
h2 { margin: 2.25rem 0 .6rem; font-size: 1.35rem; letter-spacing: -.01em }
h3 { margin: 0 0 .25rem; font-size: 1rem }
[id] { scroll-margin-top: 3rem }
summary { padding: .4rem 0; cursor: pointer }
p { max-width: 56rem; margin: .5rem 0; color: var(--soft) }
strong { color: var(--ink); font-weight: 600 }
a { color: inherit; text-decoration: none }
a:hover, a:focus-visible { text-decoration: underline }
small { display: block; margin-top: .15rem; color: var(--soft); font-size: .8rem; font-weight: 400; white-space: pre-line }
pre { margin: .25rem 0 0; font-size: .8rem; white-space: pre-wrap }
.contrast { color: var(--ink); font-weight: 600 }
.brand { margin: 0 0 .25rem; color: var(--blue); font-weight: 600 }
.badge {
  display: inline-block; padding: 0 .5rem; border: 1px solid transparent; border-radius: .35rem;
  font-size: .8rem; font-weight: 600; line-height: 1.3rem; white-space: nowrap;
}
.native, .passed { background: var(--green-fill); color: var(--green) }
.waybill { background: var(--blue-fill); color: var(--blue) }
.partial { background: var(--amber-fill); color: var(--amber) }
.loses, .broker-loss { border-color: var(--red); color: var(--red) }
.absent, .refused, .measured { background: var(--grey-fill) }
.failed { background: var(--red); color: var(--page) }
.not-run { border: 1px dashed var(--soft); color: var(--soft); font-weight: 400 }
.not-applicable, .cannot-occur { border-color: var(--line); color: var(--soft); font-weight: 400 }
.legend { display: grid; grid-template-columns: repeat(auto-fill, minmax(18rem, 1fr)); gap: .4rem 1rem; margin: .5rem 0 }
.key summary { color: var(--blue); font-size: .875rem }
.legend div { display: flex; align-items: baseline; gap: .5rem }
.legend dt { flex: 0 0 5.25rem }
.legend dd { margin: 0; color: var(--soft); font-size: .8rem }
.matrix { width: 100%; border-spacing: 0; table-layout: fixed }
.matrix th, .matrix td { padding: .55rem .75rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
.matrix thead th { position: sticky; top: 0; background: var(--panel); font-weight: 600 }
.matrix thead th:first-child { width: 27% }
.matrix tbody th { font-weight: 500 }
.matrix .cost td { vertical-align: bottom; font-size: .875rem }
.matrix td a { display: block; text-decoration: none }
.matrix td:hover { background: var(--panel) }
.matrix td a:hover .badge { text-decoration: underline }
.matrix td.is-loses, .matrix td.is-failed { background: var(--red-fill) }
.unclaimed { margin: 0; padding-left: 1.25rem; columns: 24rem; color: var(--soft); font-size: .875rem }
.unclaimed li { margin-right: 1.25rem; break-inside: avoid }
.fold { margin-top: 1.5rem; padding: .25rem 1rem; border: 1px solid var(--line); border-radius: .5rem }
.fold h2 { display: inline; margin: 0 .25rem; font-size: 1.1rem }
.fold summary span { color: var(--soft); white-space: nowrap }
.failure { margin-top: .75rem; padding: .25rem 1rem; border: 1px solid var(--line); border-left: 3px solid var(--red); border-radius: .5rem }
.failure > div { padding-bottom: .5rem }
.lanes { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: 0 1rem; align-items: center; margin: 1rem .5rem .75rem 0; font-size: .8rem }
.lane { position: relative; align-self: stretch; min-height: 1.6rem; background: linear-gradient(var(--line), var(--line)) center / 100% 1px no-repeat }
.lane i { position: absolute; transform: translateX(-50%) }
.rule { top: 0; bottom: 0; width: 2px; background: var(--red) }
.dot { top: calc(50% - .35rem); width: .7rem; height: .7rem; border: 1px solid var(--page); border-radius: 50%; background: var(--blue) }
.dot.fault { border-radius: 0; background: var(--red) }
.dot.healed { border-radius: 0; background: var(--amber) }
.axis { display: flex; justify-content: space-between; border-top: 1px solid var(--soft); color: var(--soft) }
.steps { max-height: 26rem; margin: 0 0 .5rem; padding: 0; overflow-y: auto; list-style: none; font-size: .8rem; font-variant-numeric: tabular-nums }
.steps li { display: grid; grid-template-columns: 4.75rem 5.5rem 7.5rem 1fr; gap: 0 .6rem; padding: .1rem .25rem }
.steps li > :first-child { color: var(--soft); text-align: right }
.steps b { font-weight: 600 }
.steps .fault { background: var(--red-fill); color: var(--red) }
.steps .healed { background: var(--amber-fill); color: var(--amber) }
.steps .omitted { color: var(--soft); font-style: italic }
.cases { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)); gap: 1rem; margin: .5rem 0 1.5rem; font-size: .875rem }
.cases section:target { outline: 2px solid var(--blue) }
.cases li { display: grid; grid-template-columns: auto 1fr; gap: .6rem; align-items: start }
.cases a { color: var(--blue); text-decoration: underline }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)); gap: 1rem; margin-top: 1rem }
.runs { grid-template-columns: repeat(auto-fill, minmax(14rem, 1fr)) }
.cards section, .cases section { padding: 1rem; border: 1px solid var(--line); border-radius: .5rem }
.cards ul, .cases ul { margin: 0; padding: 0; list-style: none }
.cards li, .cases li { margin-top: .75rem }
@media not all and (max-width: 48rem) {
  .matrix .cost:has(+ .further) > * { padding-bottom: .1rem; border-bottom: 0 }
  .matrix .further > * { padding-top: .1rem }
  .matrix .further th a { display: none }
}
@media (max-width: 48rem) {
  body { padding: 1.25rem 1rem 3rem }
  h1 { font-size: 1.5rem }
  h2 { font-size: 1.2rem }
  .matrix, .matrix tbody, .matrix tr, .matrix th { display: block }
  .matrix thead { display: none }
  .matrix tbody tr { margin-bottom: .75rem; border: 1px solid var(--line); border-radius: .5rem; overflow: hidden }
  .matrix tbody th { background: var(--panel) }
  .matrix td { display: grid; grid-template-columns: 7.5rem 1fr; padding: .4rem .75rem }
  .matrix td:last-child { border-bottom: 0 }
  .matrix td::before { content: attr(data-broker); font-size: .875rem }
  .fold, .failure { padding: .25rem .6rem }
  .steps li { grid-template-columns: 4.5rem 5rem 1fr }
  .steps li > :last-child { grid-column: 2 / -1 }
}
`
