// Sends files from the browser, and follows them to their delivery. They go on while another view is shown.
import { html, useEffect, useState } from './preact.js';
import { get, useLive } from './api.js';
import { counted, size, sum } from './format.js';
import { Badge, Bar, Name } from './parts.js';
import { send } from './upload.js';

const MOVING = ['waiting', 'uploading', 'reconnecting', 'uploaded'];
const MOST_FOLLOWED = 20;

let items = [];
let queue = Promise.resolve();
let redraw = () => {};

addEventListener('beforeunload', event => items.some(item => MOVING.includes(item.state)) && event.preventDefault());

function choose(files) {
  const change = function (changes) {
    Object.assign(this, changes);
    redraw();
  };
  items = [...[...files].map(file => ({ file, state: 'chosen', sent: 0, change })), ...items];
  redraw();
}

function start(chosen, inbox, isTogether) {
  for (const batch of isTogether ? [chosen] : chosen.map(item => [item])) {
    const canceller = new AbortController();
    batch.forEach(item => item.change({ state: 'waiting', cancel: () => canceller.abort() }));
    queue = queue.then(() => send(batch, inbox, isTogether, canceller.signal))
      .catch(error => batch.forEach(item => item.change({ state: 'failed', error: error.message })));
  }
}

/** Those that were asked about longest ago come first. */
async function follow() {
  const unsettled = items.filter(item => ['pending', 'suspended'].includes(item.state));
  for (const item of unsettled.sort((one, other) => (one.askedAt ?? 0) - (other.askedAt ?? 0)).slice(0, MOST_FOLLOWED)) {
    item.askedAt = Date.now();
    const message = await get(`v1/messages/${item.id}`);
    item.change({ message, state: message.state, error: [message, ...message.deliveries].find(one => one.error)?.error.description });
  }
}

function Item({ item, maxSize }) {
  const { file, state, sent, message, error } = item;
  const isMoving = MOVING.includes(state);
  const remove = () => {
    items = items.filter(other => other !== item);
    redraw();
  };
  return html`
    <li class="pad stack">
      <div class="row apart">
        ${message ? html`<${Name} of=${message} />` : html`<bdi>${file.name}</bdi>`}
        <div class="row">
          <span class="soft">${isMoving && `${size(sent)} of `}${size(file.size)}</span>
          ${state !== 'chosen' && html`<${Badge} word=${state} />`}
          ${['chosen', 'failed', 'cancelled', 'unknown'].includes(state) && html`<button class="small" aria-label="Remove ${file.name}" onClick=${remove}>Remove</button>`}
          ${isMoving && html`<button class="small" aria-label="Cancel ${file.name}" onClick=${item.cancel}>Cancel</button>`}
        </div>
      </div>
      ${isMoving && html`<${Bar} parts=${[{ paint: 'out', share: file.size ? sent / file.size : 1 }]} label="${size(sent)} of ${size(file.size)}" />`}
      ${error && html`<p class="soft bad">${error}</p>`}
      ${state === 'chosen' && file.size > maxSize && html`<p class="soft bad">It is too large for this inbox, which takes up to ${size(maxSize)}.</p>`}
    </li>`;
}

export default function Send({ self, parameters }) {
  const [, setDrawn] = useState();
  const [isOver, setOver] = useState(false);
  const [isTicked, setTicked] = useState(false);
  redraw = () => setDrawn({});
  useLive('deliveries', follow, 700);
  useEffect(() => {
    // Anywhere on the page, or a near miss would have the browser open the file.
    const handle = event => {
      event.preventDefault();
      setOver(event.type === 'dragover');
      if (event.type === 'drop') choose(event.dataTransfer.files);
    };
    const types = ['dragover', 'dragleave', 'drop'];
    types.forEach(type => addEventListener(type, handle));
    return () => types.forEach(type => removeEventListener(type, handle));
  }, []);

  const inbox = self.inboxes.find(one => one.name === parameters.inbox) ?? self.inboxes[0];
  const isTogether = isTicked || inbox.requiresTransaction;
  const chosen = items.filter(item => item.state === 'chosen');
  const pick = ({ target }) => {
    choose(target.files);
    target.value = '';
  };
  return html`
    <h1>Send</h1>
    <div class="card pad whole">
      <label class="drop ${isOver ? 'over' : ''}">
        Drop files here, or choose them
        <span class="soft">Up to ${size(inbox.maxSize)} each. An upload that is cut off goes on where it stopped, even after a reload.</span>
        <input class="unseen" type="file" multiple onChange=${pick} />
      </label>
      <div class="controls">
        <label>Inbox
          <select value=${inbox.name} onChange=${({ target }) => location.replace(`#/send?inbox=${target.value}`)}>
            ${self.inboxes.map(one => html`<option value=${one.name}>${one.name}</option>`)}
          </select>
        </label>
        <label class="tick">
          <input type="checkbox" checked=${isTogether} disabled=${inbox.requiresTransaction} onChange=${({ target }) => setTicked(target.checked)} />
          All or none
        </label>
        <button class="primary" aria-disabled=${chosen.length === 0} onClick=${() => chosen.length > 0 && start(chosen, inbox.name, isTogether)}>
          Send${chosen.length > 0 && ` ${counted(chosen.length, 'file')}, ${size(sum(chosen, item => item.file.size))}`}
        </button>
      </div>
    </div>
    ${items.length > 0
      ? html`<ul class="list card">${items.map(item => html`<${Item} item=${item} maxSize=${inbox.maxSize} />`)}</ul>`
      : html`<p class="soft">From a terminal, the same is <code class="chip">cloakroom send --inbox ${inbox.name} ${isTogether && '--atomic '}--wait FILE...</code></p>`}`;
}
