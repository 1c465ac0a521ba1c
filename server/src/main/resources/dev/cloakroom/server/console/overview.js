// The overview page, which shows the most serious problems first.
import { html } from './preact.js';
import { Alerts, Blocking, ExpectedFiles } from './alerts.js';
import { nodeUrl, query, useLive } from './api.js';
import { Flow, storeUsage } from './flow.js';
import { pluralize, formatDeliveries, formatSize, formatDuration, sum } from './format.js';
import { EmptyState, LiveData } from './parts.js';
import { Plots } from './plots.js';
import { Routes } from './routes.js';
import { Stuck } from './stuck.js';

const IN_DOUBT_SECONDS = 30;
const STALE_PREPARED_SECONDS = 3600;

/** The kinds of alert that the summary does not already find in the other data. */
const ALERT_HEADLINES = {
  missing: subject => `The file ${subject} is late.`,
  backlog: subject => `Outlet ${subject} has old pending deliveries.`,
  refused: subject => `Inbox ${subject} has refused a file.`,
  'node-lost': subject => `Node ${subject} is lost.`,
  'certificate-expiring': subject => `The certificate of ${subject} needs renewing.`,
};

const deliveriesAre = count => `${formatDeliveries(count)} ${count === 1 ? 'is' : 'are'}`;

function storeProblem(store) {
  const { share, room, used } = storeUsage(store);
  const stuck = sum(store.holders.filter(holder => holder.reason === 'suspended'), holder => holder.bytes);
  return share >= .9 && {
    tone: 'bad',
    headline: room > 0 ? `Store ${store.name} is ${Math.floor(100 * share)}% full.` : `Store ${store.name} is full.`,
    detail: `${room > 0 ? `Uploads stop after ${formatSize(room)} more.` : 'It refuses uploads.'} ${
      stuck ? `Suspended deliveries hold ${stuck < used ? `${formatSize(stuck)} of the` : 'all'} ${formatSize(used)} in it.` : `Its payloads use ${formatSize(used)}.`}`,
  };
}

function outletProblem({ name, backlog, failing }) {
  if (backlog.paused) return { tone: 'warn', headline: `Outlet ${name} is paused.` };
  if (backlog.waitingFor === 'outlet') return { tone: 'bad', headline: `Outlet ${name} is down.`, detail: failing?.description };
  return failing && { tone: 'warn', headline: `Outlet ${name} is failing.`, detail: failing.description };
}

/** Returns the problems, the most serious first. */
function findProblems({ obstacles, warnings, alerts, stores, outlets, stuck, oldestPreparedSeconds: prepared }) {
  const suspended = sum(stuck, group => group.stuck.count);
  const unfinished = html`<a href="#/unfinished">See what is unfinished.</a>`;
  return [
    ...obstacles.map(obstacle => ({ tone: 'bad', headline: obstacle.replace(/\. .*/, '.'), detail: 'The node’s log has the cause.' })),
    ...stores.map(storeProblem),
    suspended > 0 && {
      tone: 'bad',
      headline: `${deliveriesAre(suspended)} suspended${stuck.length > 1 ? `, for ${stuck.length} reasons` : ''}.`,
      detail: 'A suspended delivery waits until you retry, redirect or terminate it.',
    },
    prepared.nodes >= IN_DOUBT_SECONDS && { tone: 'bad', headline: `A transaction has been in doubt for ${formatDuration(1000 * prepared.nodes)}.`, detail: unfinished },
    prepared.clients >= STALE_PREPARED_SECONDS && { tone: 'warn', headline: `A client’s transaction has been prepared for ${formatDuration(1000 * prepared.clients)}.`, detail: unfinished },
    warnings.length > 0 && { tone: 'warn', headline: `There ${warnings.length === 1 ? 'is' : 'are'} ${pluralize(warnings.length, 'warning')}.`, detail: 'See the list below.' },
    ...outlets.map(outletProblem),
    ...alerts.map(({ kind, subject }) => ALERT_HEADLINES[kind] && { tone: kind === 'missing' ? 'bad' : 'warn', headline: ALERT_HEADLINES[kind](subject) }),
  ].filter(Boolean).sort((one, other) => (one.tone !== 'bad') - (other.tone !== 'bad'));
}

function Summary({ picture }) {
  const found = findProblems(picture);
  const pending = sum(picture.outlets, outlet => outlet.backlog.pending);
  const [worst] = found;
  const first = found.filter(problem => problem.tone === worst.tone).slice(0, 3);
  return html`
    <div class="notice ${worst?.tone ?? 'good'}-tone">
      <h1>${worst ? first.map(problem => problem.headline).join(' ') : 'All is well.'}</h1>
      <p>
        ${worst
          ? found.map(problem => html`${first.includes(problem) ? problem.detail : problem.headline}${' '}`)
          : pending ? `${deliveriesAre(pending)} in progress, and nothing is stuck.` : 'Nothing is waiting, and nothing is stuck.'}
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
    ${!isStale && html`<${Summary} picture=${picture} />`}
    <${Alerts} alerts=${picture.alerts} />
    <${Warnings} warnings=${picture.warnings} />
    <${Stuck} groups=${picture.stuck} outlets=${self.outlets} mayOperate=${mayOperate} />
    <${Blocking} messages=${picture.blocking} />
    <${Routes} routes=${picture.routes} />
    <${ExpectedFiles} files=${picture.expected} />
    <${Flow} picture=${picture} mayOperate=${mayOperate} />
    <${Plots} points=${picture.traffic} isDay=${isDay}>
      <${EmptyState} title="No traffic in the last ${isDay ? 'day' : 'hour'}"
        command="curl -T FILE ${self.token ? '-H "Authorization: Bearer $SECRET" ' : ''}${nodeUrl}/v1/inboxes/${picture.inboxes[0].name}/">
        Send a file to see it here.
      <//>
    <//>`;
  return html`<${LiveData} of=${useLive('console/overview' + query({ day: isDay }))} show=${show} />`;
}
