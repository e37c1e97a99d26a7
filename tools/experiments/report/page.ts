import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { extent } from 'd3-array';
import type { Measure, Result } from '../experiment.js';
import { formatNumber, nameOf, roundsOf, shown } from '../measures.js';
import type { Report } from '../run.js';

const COMMON_METHOD =
  'Contenders take turns in rotating order, after a warm-up unless there is only one round. Within a round they share a seed. The invariants are checked after every run. Figures are medians of the rounds; ranges, bands and dots show the spread.';

const STYLE = `
  body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
  h1 { font-size: 1.6rem; line-height: 1.25 }
  pre { background: #eef3f8; padding: .75rem 1rem; overflow-x: auto }
  li { margin: .3rem 0 }
  .warning { background: #fff4dc; border-left: 4px solid #e69f00; padding: .5rem 1rem }
  #charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(30rem, 100%), 1fr)); gap: 1.5rem; padding: .5rem }
  figure { margin: 0; min-width: 0 }
  figure div { position: relative; height: 18rem }
  figcaption, dt { font-weight: 600 }
  .wide { overflow-x: auto }
  table { border-collapse: collapse; width: 100%; font-size: .9rem; font-variant-numeric: tabular-nums }
  th, td { padding: .3rem .6rem; border-bottom: 1px solid #dde3ea; text-align: right }
  td, tbody th { white-space: nowrap }
  th:first-child { text-align: left }
  small, header p { color: #566273 }
  dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1rem }
  dd { margin: 0 }`;

// A dataset without a label shows spread, and stays out of the legend.
const DRAW_CHARTS = `
  Chart.defaults.animation = false;
  Chart.defaults.maintainAspectRatio = false;
  Chart.defaults.plugins.legend.labels.filter = (item) => item.text;
  Chart.defaults.plugins.legend.labels.boxWidth = 12;
  Chart.defaults.plugins.legend.onClick = null;
  document.querySelectorAll('canvas').forEach((canvas) => new Chart(canvas, JSON.parse(canvas.dataset.chart)));`;

const escape = (text: string): string => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
const each = <Item>(items: Item[], render: (item: Item) => string): string => items.map(render).join('\n');

/** The whole report in one file, which needs no network. */
export function renderPage(report: Report): string {
  const { experiment, recommendation, settings, warnings, findings, charts, results, method } = report;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Matricula: ${escape(experiment.name)}</title>
<style>${STYLE}</style>
<header>
  <p>${escape(experiment.question)}</p>
  <h1>${escape(recommendation)}</h1>
  ${settings.length > 0 ? `<pre>${each(settings, escape)}</pre>` : ''}
</header>
${each(warnings, (warning) => `<p class="warning">${escape(warning)}</p>`)}
<h2>Why</h2>
<ul>${each(findings, (finding) => `<li>${escape(finding)}</li>`)}</ul>
<div id="charts">${each(
    charts,
    ({ title, config }) => `<figure><figcaption>${escape(title)}</figcaption>
  <div><canvas role="img" aria-label="${escape(title)}" data-chart="${escape(JSON.stringify(config))}"></canvas></div></figure>`,
  )}</div>
<h2>Figures</h2>
<div class="wide"><table>
  <thead><tr><th>contender</th>${each(experiment.measures, ({ label }) => `<th>${escape(label)}</th>`)}</tr></thead>
  <tbody>${each(results, (result) => renderRow(result, experiment.measures))}</tbody>
</table></div>
<h2>Method</h2>
${each([...method, COMMON_METHOD], (paragraph) => `<p>${escape(paragraph)}</p>`)}
<h2>To repeat it</h2>
<dl>${each(Object.entries(report.provenance), ([name, text]) => `<dt>${escape(name)}</dt><dd>${escape(text)}</dd>`)}</dl>
<script>${chartLibrary()}</script>
<script>${DRAW_CHARTS}</script>
</html>
`;
}

function renderRow(result: Result, measures: Measure[]): string {
  const cells = each(measures, (measure) => {
    const [lowest, highest] = extent(roundsOf(result, measure)).map((value) => formatNumber(value ?? NaN));
    const spread = lowest === highest ? '' : ` <small>${lowest}–${highest}</small>`;
    return `<td>${shown(result, measure)}${spread}</td>`;
  });
  return `<tr><th>${escape(nameOf(result))}</th>${cells}</tr>`;
}

function chartLibrary(): string {
  const folder = dirname(createRequire(import.meta.url).resolve('chart.js'));
  return readFileSync(join(folder, 'chart.umd.min.js'), 'utf8').replace(/^\/\/# sourceMappingURL.*/m, '');
}
