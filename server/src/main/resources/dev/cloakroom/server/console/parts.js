// Components that several views share.
import { html } from './preact.js';
import { query } from './api.js';
import { formatDateTime, formatRelativeTime } from './format.js';

const TONES = {
  delivered: 'good', arrived: 'good', due: 'busy', redirected: 'busy', pending: 'busy', open: 'busy', received: 'busy', retried: 'busy', uploading: 'busy', resent: 'busy', checking: 'busy',
  paused: 'warn', prepared: 'warn', warn: 'warn', reconnecting: 'warn', 'attempt-failed': 'warn',
  suspended: 'bad', late: 'bad', failing: 'bad', failed: 'bad', error: 'bad', fatal: 'bad',
};

export const toneClass = word => `${Object.hasOwn(TONES, word) ? TONES[word] : 'plain'}-tone`;

export const messagesLink = criteria => '#/messages' + query(criteria);

export const Badge = ({ word, children }) => html`<span class="badge ${toneClass(word)}">${children ?? word}</span>`;

export const Code = ({ children }) => html`<code class="chip">${children}</code>`;

export const Time = ({ at }) => html`<time datetime=${at} title=${formatDateTime(at)}>${formatRelativeTime(at)}</time>`;

export const MessageLink = ({ of }) => html`<a href="#/messages/${of.id}"><bdi>${of.name}</bdi></a>`;

/** A stacked bar. Each part has a `paint`, which selects its colour, and a `share` from 0 to 1. */
export const Bar = ({ parts, label }) => html`
  <div class="bar" role="img" aria-label=${label}>
    ${parts.filter(part => part.share > 0).map(part => html`<i class="paint-${part.paint}" style=${{ width: `${100 * part.share}%` }} />`)}
  </div>`;

export const EmptyState = ({ title, command, children }) => html`
  <div class="empty card">
    <h3>${title}</h3>
    <p class="soft">${children}</p>
    ${command && html`<pre>${command}</pre>`}
  </div>`;

/** Shows the latest result of `useLive`, dimmed if it may be out of date. `show` also gets whether loading failed. */
export const LiveData = ({ of: { data, error, isOutdated }, show }) => html`
  ${error && html`<p class="notice bad-tone" role="alert">${error.message}${data && ' The data below may be out of date.'}</p>`}
  ${data && html`<div class="whole ${error || isOutdated ? 'stale' : ''}">${show(data, Boolean(error))}</div>`}
  ${!data && !error && html`<p class="soft" role="status">Loading…</p>`}`;
