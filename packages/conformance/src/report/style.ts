/** The page's style sheet. A verdict is always a word too, so that nothing depends on telling colours apart. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f6f7f9; --line: #dfe3e8; --ink: #1a2029; --soft: #566170;
  --green: #11632f; --green-fill: #dcf4e3; --blue: #174ea6; --blue-fill: #dfebfd;
  --amber: #7a4a00; --amber-fill: #fdeec8; --grey-fill: #e8ebef; --red: #b3261e;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151b; --panel: #191f27; --line: #2c3541; --ink: #e6eaf0; --soft: #9ba7b6;
    --green: #86e0a3; --green-fill: #15351f; --blue: #9cc3ff; --blue-fill: #172d4e;
    --amber: #f3c969; --amber-fill: #3b2e10; --grey-fill: #2a323d; --red: #ff9088;
  }
}
* { box-sizing: border-box }
body {
  max-width: 80rem; margin: 0 auto; padding: 2rem 1.5rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.45 Inter, system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0 0 .5rem; font-size: 1.9rem; line-height: 1.2; letter-spacing: -.02em }
h2 { margin: 3rem 0 .5rem; font-size: 1.35rem; letter-spacing: -.01em }
h3 { margin: 2rem 0 .5rem; font-size: 1rem; scroll-margin-top: 1rem }
p { max-width: 56rem; margin: .5rem 0; color: var(--soft) }
strong { color: var(--ink); font-weight: 600 }
a { color: inherit; text-decoration: none }
a:hover, a:focus-visible { text-decoration: underline }
small { display: block; margin-top: .15rem; color: var(--soft); font-size: .8rem; font-weight: 400; white-space: pre-line }
pre { margin: .25rem 0 0; font-size: .8rem; white-space: pre-wrap }
.figure { color: var(--ink); font-weight: 500 }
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
.legend { display: grid; grid-template-columns: repeat(auto-fill, minmax(18rem, 1fr)); gap: .4rem 1rem; margin: 1.25rem 0 1.5rem }
.legend div { display: flex; align-items: baseline; gap: .5rem }
.legend dt { flex: 0 0 4.5rem }
.legend dd { margin: 0; color: var(--soft); font-size: .8rem }
.grid { width: 100%; border-spacing: 0; table-layout: fixed }
.grid th, .grid td { padding: .55rem .75rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
.grid thead th { background: var(--panel); font-weight: 600 }
.grid thead th:first-child { width: 27% }
.matrix thead th { position: sticky; top: 0 }
.matrix tbody th { font-weight: 500 }
.cases { font-size: .875rem }
.cases tbody th { font-weight: 400 }
.why { border-left: 3px solid var(--red); background: var(--panel) }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)); gap: 1rem; margin-top: 1rem }
.runs { grid-template-columns: repeat(auto-fill, minmax(14rem, 1fr)) }
.cards section { padding: 1rem; border: 1px solid var(--line); border-radius: .5rem }
.cards h3 { margin: 0 0 .25rem }
.cards ul { margin: 0; padding: 0; list-style: none }
.cards li { margin-top: .75rem }
@media (max-width: 48rem) {
  body { padding: 1.25rem 1rem 3rem }
  h1 { font-size: 1.5rem }
  .grid, .grid tbody, .grid tr, .grid th, .grid td { display: block }
  .grid thead { display: none }
  .grid tbody tr { margin-bottom: .75rem; padding-bottom: .4rem; border: 1px solid var(--line); border-radius: .5rem; overflow: hidden }
  .grid tbody th { margin-bottom: .4rem; background: var(--panel) }
  .grid td { padding: .25rem .75rem; border-bottom: 0 }
  .grid td[data-broker] { display: grid; grid-template-columns: 8rem 1fr }
  .grid td[data-broker]::before { content: attr(data-broker); font-size: .875rem }
}
`
