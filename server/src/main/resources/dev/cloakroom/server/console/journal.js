// A live tail of the journal, newest first.
import { html, useLayoutEffect, useRef, useState } from './preact.js';
import { Action } from './actions.js';
import { get, nodeUrl, post, query, useLive } from './api.js';
import { formatDateTime, formatNumber } from './format.js';
import { Badge, Code, EmptyState, LiveData } from './parts.js';

const MAX_EVENTS = 200;

const example = self => `curl ${self.token ? '-H "Authorization: Bearer $SECRET" ' : ''}${nodeUrl}/v1/events -d '{"text": "Hello"}'`;

/** Loads the new events. If there are more than the page can show, it skips to the latest. */
async function loadEvents(topic, previous) {
  const page = previous && await get('v1/events' + query({ topic, after: previous.cursor, limit: MAX_EVENTS }));
  if (page && !page.next) return { cursor: page.cursor, events: [...page.items.reverse(), ...previous.events].slice(0, MAX_EVENTS) };
  const latest = await get('v1/events' + query({ topic, last: MAX_EVENTS, limit: MAX_EVENTS }));
  return { cursor: latest.cursor, events: latest.items.reverse() };
}

/** Returns extra details. Cloakroom's own events need few, because their text already has most of them. */
function details({ topic, host, process, step, outlet, counts }) {
  const isOwn = topic.startsWith('cloakroom.');
  return isOwn ? step === 'attempt-failed' && `at ${outlet}`
    : [`${host}/${process}`, ...Object.entries(counts).map(([name, count]) => `${formatNumber(count)} ${name}`)].join(' · ');
}

const EventRow = ({ event }) => html`
  <li class="event">
    <time class="soft" datetime=${event.time}>${formatDateTime(event.time)}</time>
    <${Badge} word=${event.level} />
    <a href="#/journal${query({ topic: event.topic })}" title="${event.host}/${event.process}"><bdi>${event.topic}</bdi></a>
    <p>
      ${event.code && html`<${Code}>${event.code}<//> `}<bdi class="lines">${event.text}</bdi>
      ${details(event) && html` <bdi class="soft">${details(event)}</bdi>`}
      ${event.messageId && html` <a href="#/messages/${event.messageId}" title="Show the message"><code>${event.messageId.slice(-8)}</code></a>`}
    </p>
  </li>`;

export default function Journal({ self, parameters: { topic = '' } }) {
  const [frozen, setFrozen] = useState();
  const field = useRef();
  // A link or the Back button can change the topic too.
  useLayoutEffect(() => {
    field.current.value = topic;
    setFrozen();
  }, [topic]);
  const live = useLive(topic, previous => loadEvents(topic, previous), 700);
  const trace = async () => `Tracing is ${(await post(`v1/trace/${self.tracing ? 'off' : 'on'}`)).tracing ? 'on' : 'off'}.`;
  function submit(event) {
    event.preventDefault();
    setFrozen();
    location.hash = '#/journal' + query({ topic: new FormData(event.target).get('topic').trim() });
  }
  const show = ({ events }) => events.length > 0
    ? html`<ol class="list card">${events.map(event => html`<${EventRow} key=${event.id} event=${event} />`)}</ol>`
    : html`
      <${EmptyState} title="No recent events${topic && ' for this topic'}" command=${example(self)}>
        Each step of a message appears here as it happens. So do the events of your own applications${self.token && html`, sent with a token that has <code>log</code>`}.
      <//>`;
  return html`
    <div class="row"><h1>Journal</h1><${Badge} word=${frozen ? 'paused' : live.error ? 'error' : 'delivered'}>${frozen ? 'paused' : live.error ? 'not live' : 'live'}<//></div>
    <form class="controls" role="search" onSubmit=${submit}>
      <label>Topic<input ref=${field} type="search" name="topic" placeholder="For example, cloakroom.*" /></label>
      <div class="row">
        <button class="primary">Follow</button>
        <button type="button" onClick=${() => setFrozen(frozen ? undefined : live)}>${frozen ? 'Resume' : 'Pause'}</button>
      </div>
      <div class="row">
        <span class="soft">Detailed tracing is ${self.tracing ? 'on' : 'off'}</span>
        ${self.may.includes('operate') && html`<${Action} run=${trace}>Switch tracing ${self.tracing ? 'off' : 'on'}<//>`}
      </div>
    </form>
    <${LiveData} of=${frozen ?? live} show=${show} />`;
}
