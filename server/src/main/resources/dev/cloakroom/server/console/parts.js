// What several views show.
import { html } from './preact.js';
import { query } from './api.js';
import { moment, relative } from './format.js';

const TONES = {
  delivered: 'good', pending: 'busy', open: 'busy', received: 'busy', retried: 'busy', uploading: 'busy', resent: 'busy', checking: 'busy',
  paused: 'warn', prepared: 'warn', warn: 'warn', reconnecting: 'warn', 'attempt-failed': 'warn',
  suspended: 'bad', failing: 'bad', failed: 'bad', error: 'bad', fatal: 'bad',
};

export const tone = word => `${Object.hasOwn(TONES, word) ? TONES[word] : 'plain'}-tone`;

export const messagesLink = criteria => '#/messages' + query(criteria);

export const Badge = ({ word, children }) => html`<span class="badge ${tone(word)}">${children ?? word}</span>`;

export const Code = ({ children }) => html`<code class="chip">${children}</code>`;

export const Time = ({ at }) => html`<time datetime=${at} title=${moment(at)}>${relative(at)}</time>`;

export const Name = ({ of }) => html`<a href="#/messages/${of.id}"><bdi>${of.name}</bdi></a>`;

/** Each part has a paint and a share of 1. */
export const Bar = ({ parts, label }) => html`
  <div class="bar" role="img" aria-label=${label}>
    ${parts.filter(part => part.share > 0).map(part => html`<i class="paint-${part.paint}" style=${{ width: `${100 * part.share}%` }} />`)}
  </div>`;

export const Empty = ({ title, command, children }) => html`
  <div class="empty card">
    <h3>${title}</h3>
    <p class="soft">${children}</p>
    ${command && html`<pre>${command}</pre>`}
  </div>`;

/** Shows the latest answer of `useLive`, and dims it once it may no longer be true. `show` is told of that too. */
export const Live = ({ of: { data, error, isOutdated }, show }) => html`
  ${error && html`<p class="notice bad-tone" role="alert">${error.message}${data && ' What follows is from before.'}</p>`}
  ${data && html`<div class="whole ${error || isOutdated ? 'stale' : ''}">${show(data, Boolean(error))}</div>`}
  ${!data && !error && html`<p class="soft" role="status">Loading…</p>`}`;
