// The diagram of the routes from inboxes to outlets. The three lists are equally tall, so each item's position is known without measuring.
import { html } from './preact.js';
import { formatNumber, formatSize, pluralize } from './format.js';
import { Badge, messagesLink } from './parts.js';
import { WaitBadges } from './waits.js';

const MAX_ROUTES = 24;

const backlogSize = ({ backlog }) => backlog.pending + backlog.suspended;

function paint({ backlog, messagesPerMinute }) {
  if (backlog.suspended > 0 || backlog.waiting.outlet) return 'suspended';
  if (Object.keys(backlog.waiting).length > 0) return 'held';
  return messagesPerMinute > 0 || backlog.pending > 0 ? 'out' : 'other';
}

const formatRate = ({ messagesPerMinute: messages, bytesPerMinute: bytes }) => messages === 0 ? 'idle'
  : `${formatNumber(Number(messages.toFixed(messages < 10 ? 1 : 0)))} a minute, ${formatSize(bytes)}`;

const middle = (items, item) => (items.indexOf(item) + .5) / items.length;

/** A curve for each route. `from` and `to` give the heights of its ends, from 0 to 1. A busier route has a thicker line. */
const Curves = ({ routes, from, to }) => html`
  <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
    ${routes.map(route => html`
      <path class="paint-${paint(route)}" d="M0 ${from(route)} C.5 ${from(route)} .5 ${to(route)} 1 ${to(route)}"
        stroke-width=${Math.min(7, 1.5 + 1.5 * Math.log10(1 + route.messagesPerMinute))} />`)}
  </svg>`;

const Ends = ({ names, kind }) => html`
  <ul class="ends" aria-hidden="true">
    ${names.map(name => html`<li><a href=${messagesLink({ [kind]: name })} tabindex="-1" title=${name}>${name}</a></li>`)}
  </ul>`;

function Route({ route }) {
  const { inbox, outlet, backlog } = route;
  return html`
    <li class="paint-${paint(route)}">
      <a class="row" href=${messagesLink({ inbox, outlet })}>
        <strong class="names">${inbox} → ${outlet}</strong>
        <span class="soft">${formatRate(route)}</span>
        ${['pending', 'suspended'].map(state => backlog[state] > 0 && html`<${Badge} word=${state}>${formatNumber(backlog[state])} ${state}<//>`)}
        <${WaitBadges} waiting=${backlog.waiting} />
      </a>
    </li>`;
}

export function Routes({ routes: all }) {
  const routes = [...all]
    .sort((one, other) => backlogSize(other) - backlogSize(one) || other.messagesPerMinute - one.messagesPerMinute)
    .slice(0, MAX_ROUTES)
    .sort((one, other) => one.inbox.localeCompare(other.inbox) || one.outlet.localeCompare(other.outlet));
  const [inboxes, outlets] = ['inbox', 'outlet'].map(end => [...new Set(routes.map(route => route[end]))]);
  return routes.length > 0 && html`
    <section>
      <h2>Routes</h2>
      <div class="routes card pad">
        <${Ends} names=${inboxes} kind="inbox" />
        <${Curves} routes=${routes} from=${route => middle(inboxes, route.inbox)} to=${route => middle(routes, route)} />
        <ul aria-label="Routes from inboxes to outlets">${routes.map(route => html`<${Route} route=${route} />`)}</ul>
        <${Curves} routes=${routes} from=${route => middle(routes, route)} to=${route => middle(outlets, route.outlet)} />
        <${Ends} names=${outlets} kind="outlet" />
      </div>
      ${all.length > MAX_ROUTES && html`<p class="soft">${pluralize(all.length - MAX_ROUTES, 'route')} with less backlog and traffic are not drawn.</p>`}
    </section>`;
}
