export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f3f4f6; --card: #fff; --well: #f3f4f6; --line: #dfe2e7; --edge: #858d9a; --text: #151a22; --quiet: #576070;
  --accent: #1d54c9; --on-accent: #fff; --info: #eaf1fe; --good: #12703f; --good-back: #e3f5ea;
  --warn: #7d4a00; --warn-back: #fff2d6; --bad: #b0231c; --bad-back: #fde9e7;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #191e26; --well: #232a35; --line: #2d3541; --edge: #6c7788; --text: #e9ecf1; --quiet: #a0aab9;
    --accent: #86b0ff; --on-accent: #0b1528; --info: #1b2942; --good: #67d69b; --good-back: #153123;
    --warn: #f6c667; --warn-back: #372b11; --bad: #ff9a92; --bad-back: #3d1c1b;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.45 system-ui, sans-serif; }
h1, h2, p, ul, dl, dd { margin: 0; padding: 0; }
h1 { font-size: 1.15rem; }
h2 { font-size: .95rem; }
a { color: var(--accent); }
code, textarea { font: .8rem/1.5 ui-monospace, Menlo, Consolas, monospace; }
small, .quiet, dt, th { color: var(--quiet); }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
main { display: flex; flex-direction: column; gap: 1rem; margin: 0 auto; padding: 1.5rem 1rem; overflow-wrap: anywhere; }
.narrow { max-width: 38rem; }
.wide { max-width: 66rem; }

.card { background: var(--card); border: 1px solid var(--line); border-radius: 14px; padding: 1.25rem; }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem .75rem; }
.row > :first-child { margin-right: auto; }
.badge { padding: .15rem .6rem; border-radius: 1rem; background: var(--line); color: var(--quiet); font-size: .8rem; font-weight: 600; white-space: nowrap; }
.note { padding: .7rem .9rem; border-radius: 10px; background: var(--info); }
.note ul { margin-top: .2rem; padding-left: 1.1rem; }
.warn { background: var(--warn-back); color: var(--warn); }
.good { background: var(--good-back); color: var(--good); }
.bad { background: var(--bad-back); color: var(--bad); }
.address { display: inline-block; max-width: 100%; font-weight: 600; }
.stranger { padding: 0 .2em; border-radius: 4px; background: var(--well); color: var(--quiet); font-style: italic; }
.figure { font-variant-numeric: tabular-nums; }
.figure span + span { margin-left: .2em; }

button, input, select, textarea { border: 1px solid var(--edge); border-radius: 8px; padding: .4rem .7rem; background: var(--card); color: inherit; }
button, input, select { font: inherit; }
button { font-weight: 600; cursor: pointer; }
button:disabled { opacity: .5; cursor: default; }
.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
table { width: 100%; border-collapse: collapse; }
th { font-size: .85rem; font-weight: 400; text-align: left; }
th, td { padding: .35rem 0; vertical-align: baseline; }
th + *, td + * { padding-left: .75rem; }
tbody tr { border-top: 1px solid var(--line); }
.number { text-align: right; white-space: nowrap; }
meter { width: 5rem; }

.sheet { display: flex; flex-direction: column; gap: .9rem; }
.sheet header { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: .5rem; }
h1.approved, h1.confirmed, .in .amount { color: var(--good); }
h1.failed { color: var(--bad); }
.movement { padding: .5rem 0; text-align: center; }
.movement h2, .share { color: var(--quiet); font-size: .85rem; font-weight: 400; }
.amount { font-size: 2.3rem; font-weight: 700; line-height: 1.25; }
.amount small { font-size: 1.2rem; }
.share meter { margin-right: .5rem; }
.summary { padding: .7rem .9rem; border: 1px solid var(--line); border-radius: 10px; overflow: hidden; }
dl div { display: flex; align-items: baseline; justify-content: space-between; gap: 1rem; padding: .35rem 0; border-top: 1px solid var(--line); }
dt { white-space: nowrap; }
dd { text-align: right; }
.scroll { max-height: 14rem; margin: .5rem 0; padding-right: .5rem; overflow-y: auto; }
.decision { display: grid; grid-template-columns: 1fr 1fr; gap: .6rem .75rem; }
.decision button { padding: .75rem; }
.decision p { grid-column: span 2; color: var(--quiet); font-size: .85rem; text-align: center; }

#waiting:empty { display: none; }
.waiting { margin-top: .5rem; padding: 0; list-style: none; }
.waiting li + li { border-top: 1px solid var(--line); }
.waiting a { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem 1rem; padding: .8rem 1.25rem; border-radius: 14px; color: inherit; text-decoration: none; }
.waiting a > :first-child { flex: 1 1 24rem; }
.waiting b { color: var(--accent); }

.top { display: flex; flex-wrap: wrap; align-items: center; gap: 0 2rem; padding: 0 max(1rem, 50% - 32rem); border-bottom: 1px solid var(--line); background: var(--card); }
.top b { font-size: 1.1rem; }
.top nav { display: flex; gap: 1.25rem; }
.top a { padding: .8rem 0 .65rem; border-bottom: 3px solid transparent; color: var(--quiet); text-decoration: none; }
.top [aria-current=page] { border-color: var(--accent); color: var(--text); }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 1rem; }
.stack { display: flex; flex-direction: column; gap: .75rem; }
.stack > * { min-width: 0; }
.line { padding-top: .6rem; border-top: 1px solid var(--line); }
.line > small { display: block; }
.line meter { display: block; width: 100%; }
.journal { padding: 0; list-style: none; }
.journal > li { display: grid; grid-template-columns: 9.5rem 1fr; gap: 1rem; padding: .8rem 1.25rem; }
.journal > li + li { border-top: 1px solid var(--line); }
.journal small { display: block; margin-top: .2rem; }
small code { font-weight: 400; }
.limits td { padding-block: .25rem; }
.limits tbody tr { border: 0; }
.limits th:first-child { width: 50%; }
.limits input, textarea { width: 100%; }
.fields { display: grid; grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr)); gap: .75rem; }
.fields label { display: flex; flex-direction: column; justify-content: end; gap: .2rem; font-size: .85rem; }
.fields input, .fields select { height: 2.3rem; }
fieldset { min-width: 0; margin: 0; border: 0; padding: 0; }
input[type=checkbox] { width: 1.1rem; height: 1.1rem; margin: 0 .4rem 0 0; accent-color: var(--accent); vertical-align: -.2rem; }
.toolset { margin-bottom: .6rem; }
.tool { display: grid; grid-template-columns: auto 16rem 1fr; gap: .2rem .5rem; padding: .55rem 0; border-top: 1px solid var(--line); }
.tool > input { margin-top: .2rem; }
.save { position: sticky; bottom: 0; padding: .75rem 0; background: var(--page); }
html:has(.save) { scroll-padding-bottom: 6rem; }
@media (max-width: 40rem) {
  .journal > li { grid-template-columns: 1fr; gap: .3rem; }
  .tool { grid-template-columns: auto 1fr; }
  .tool > :last-child { grid-column: 2; }
}
`;
