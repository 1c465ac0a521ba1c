// A live tail of the journal, newest first.
import { html, useLayoutEffect, useRef, useState } from './preact.js';
import { Action } from './actions.js';
import { get, nodeUrl, post, query, useLive } from './api.js';
import { moment, number } from './format.js';
import { Badge, Code, Empty, Live } from './parts.js';

const MOST = 200;

const example = self => `curl ${self.token ? '-H "Authorization: Bearer $SECRET" ' : ''}${nodeUrl}/v1/events -d '{"text": "Hello"}'`;

/** It skips ahead when more has happened than it would show. */
async function more(topic, earlier) {
  const page = earlier && await get('v1/events' + query({ topic, after: earlier.cursor, limit: MOST }));
  if (page && !page.next) return { cursor: page.cursor, events: [...page.items.reverse(), ...earlier.events].slice(0, MOST) };
  const latest = await get('v1/events' + query({ topic, last: MOST, limit: MOST }));
  return { cursor: latest.cursor, events: latest.items.reverse() };
}

/** Cloakroom's own sentences say most of it. */
function notes({ topic, host, process, step, outlet, counts }) {
  const own = topic.startsWith('cloakroom.');
  return own ? step === 'attempt-failed' && `at ${outlet}`
    : [`${host}/${process}`, ...Object.entries(counts).map(([name, count]) => `${number(count)} ${name}`)].join(' · ');
}

const Line = ({ event }) => html`
  <li class="event">
    <time class="soft" datetime=${event.time}>${moment(event.time)}</time>
    <${Badge} word=${event.level} />
    <a href="#/journal${query({ topic: event.topic })}" title="${event.host}/${event.process}"><bdi>${event.topic}</bdi></a>
    <p>
      ${event.code && html`<${Code}>${event.code}<//> `}<bdi class="lines">${event.text}</bdi>
      ${notes(event) && html` <bdi class="soft">${notes(event)}</bdi>`}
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
  const live = useLive(topic, earlier => more(topic, earlier), 700);
  const trace = async () => `Tracing is ${(await post(`v1/trace/${self.tracing ? 'off' : 'on'}`)).tracing ? 'on' : 'off'}.`;
  function submit(event) {
    event.preventDefault();
    setFrozen();
    location.hash = '#/journal' + query({ topic: new FormData(event.target).get('topic').trim() });
  }
  const show = ({ events }) => events.length > 0
    ? html`<ol class="list card">${events.map(event => html`<${Line} key=${event.id} event=${event} />`)}</ol>`
    : html`
      <${Empty} title="Nothing has happened lately${topic && ' under this topic'}" command=${example(self)}>
        Each step of a message shows here as it happens, and so do your own jobs’ events${self.token && html`, sent with a token that has <code>log</code>`}.
      <//>`;
  return html`
    <div class="row"><h1>Journal</h1><${Badge} word=${frozen ? 'paused' : live.error ? 'error' : 'delivered'}>${frozen ? 'held still' : live.error ? 'not live' : 'live'}<//></div>
    <form class="controls" role="search" onSubmit=${submit}>
      <label>Topic<input ref=${field} type="search" name="topic" placeholder="Such as cloakroom.*" /></label>
      <div class="row">
        <button class="primary">Follow</button>
        <button type="button" onClick=${() => setFrozen(frozen ? undefined : live)}>${frozen ? 'Go on' : 'Hold still'}</button>
      </div>
      <div class="row">
        <span class="soft">Tracing of fine steps is ${self.tracing ? 'on' : 'off'}</span>
        ${self.may.includes('operate') && html`<${Action} run=${trace}>Switch tracing ${self.tracing ? 'off' : 'on'}<//>`}
      </div>
    </form>
    <${Live} of=${frozen ?? live} show=${show} />`;
}
