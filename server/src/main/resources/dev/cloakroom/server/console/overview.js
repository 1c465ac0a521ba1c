// How the node stands, the worst first.
import { html } from './preact.js';
import { nodeUrl, query, useLive } from './api.js';
import { Flow, fullness } from './flow.js';
import { counted, deliveries, size, span, sum } from './format.js';
import { Empty, Live } from './parts.js';
import { Plots } from './plots.js';
import { Stuck } from './stuck.js';

const IN_DOUBT_SECONDS = 30;
const FORGOTTEN_SECONDS = 3600;
const LONG_WAIT_SECONDS = 3600;

const are = count => `${deliveries(count)} ${count === 1 ? 'is' : 'are'}`;

function storeTrouble(store) {
  const { share, room, used } = fullness(store);
  const stuck = sum(store.holders.filter(holder => holder.reason === 'suspended'), holder => holder.bytes);
  return share >= .9 && {
    tone: 'bad',
    headline: room > 0 ? `Store ${store.name} is ${Math.floor(100 * share)}% full.` : `Store ${store.name} is full.`,
    detail: `${room > 0 ? `Uploads stop after ${size(room)} more.` : 'It refuses uploads.'} ${
      stuck ? `Suspended deliveries hold ${stuck < used ? `${size(stuck)} of the` : 'all'} ${size(used)} in it.` : `Its payloads take ${size(used)}.`}`,
  };
}

function outletTrouble({ name, backlog, failing }) {
  if (backlog.paused) return { tone: 'warn', headline: `Outlet ${name} is paused.` };
  if (failing) return { tone: 'warn', headline: `Outlet ${name} is failing.`, detail: failing.description };
  return backlog.oldestPendingSeconds >= LONG_WAIT_SECONDS
    && { tone: 'warn', headline: `A delivery to ${name} has been pending for ${span(1000 * backlog.oldestPendingSeconds)}.` };
}

/** The gravest come first. */
function troubles({ obstacles, warnings, stores, outlets, stuck, oldestPreparedSeconds: prepared }) {
  const suspended = sum(stuck, group => group.stuck.count);
  const unfinished = html`<a href="#/unfinished">See what is unfinished.</a>`;
  return [
    ...obstacles.map(obstacle => ({ tone: 'bad', headline: obstacle.replace(/\. .*/, '.'), detail: 'The node’s log has the cause.' })),
    ...stores.map(storeTrouble),
    suspended > 0 && {
      tone: 'bad',
      headline: `${are(suspended)} suspended${stuck.length > 1 ? `, for ${stuck.length} reasons` : ''}.`,
      detail: 'A suspended delivery waits until you retry or terminate it.',
    },
    prepared.nodes >= IN_DOUBT_SECONDS && { tone: 'bad', headline: `A transaction has been in doubt for ${span(1000 * prepared.nodes)}.`, detail: unfinished },
    prepared.clients >= FORGOTTEN_SECONDS && { tone: 'warn', headline: `A client’s transaction has been prepared for ${span(1000 * prepared.clients)}.`, detail: unfinished },
    warnings.length > 0 && { tone: 'warn', headline: `There ${warnings.length === 1 ? 'is' : 'are'} ${counted(warnings.length, 'warning')}.`, detail: 'See the list below.' },
    ...outlets.map(outletTrouble),
  ].filter(Boolean);
}

function Verdict({ picture }) {
  const found = troubles(picture);
  const pending = sum(picture.outlets, outlet => outlet.backlog.pending);
  const [gravest] = found;
  const first = found.filter(trouble => trouble.tone === gravest.tone).slice(0, 3);
  return html`
    <div class="notice ${gravest?.tone ?? 'good'}-tone">
      <h1>${gravest ? first.map(trouble => trouble.headline).join(' ') : 'All is well.'}</h1>
      <p>
        ${gravest
          ? found.map(trouble => html`${first.includes(trouble) ? trouble.detail : trouble.headline}${' '}`)
          : pending ? `${are(pending)} on the way, and nothing is stuck.` : 'Nothing is waiting, and nothing is stuck.'}
      </p>
    </div>`;
}

const Warnings = ({ warnings }) => warnings.length > 0 && html`
  <section>
    <h2>Warnings</h2>
    <ul class="list card warnings">${warnings.map(warning => html`<li class="pad"><p>${warning}</p></li>`)}</ul>
  </section>`;

export default function Overview({ self, parameters }) {
  const isDay = parameters.last === 'day';
  const mayOperate = self.may.includes('operate');
  const show = (picture, isStale) => html`
    ${!isStale && html`<${Verdict} picture=${picture} />`}
    <${Warnings} warnings=${picture.warnings} />
    <${Stuck} groups=${picture.stuck} mayOperate=${mayOperate} />
    <${Flow} picture=${picture} mayOperate=${mayOperate} />
    <${Plots} points=${picture.traffic} isDay=${isDay}>
      <${Empty} title="Nothing has passed in the last ${isDay ? 'day' : 'hour'}"
        command="curl -T FILE ${self.token ? '-H "Authorization: Bearer $SECRET" ' : ''}${nodeUrl}/v1/inboxes/${picture.inboxes[0].name}/">
        Send a file, and watch it go through.
      <//>
    <//>`;
  return html`<${Live} of=${useLive('console/overview' + query({ day: isDay }))} show=${show} />`;
}
