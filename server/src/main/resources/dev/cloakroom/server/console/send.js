// The Send page. It uploads files and tracks their delivery. Uploads continue while another view is shown.
import { html, useEffect, useState } from './preact.js';
import { Action } from './actions.js';
import { get, query, useLive } from './api.js';
import { pluralize, formatSize, sum } from './format.js';
import { Badge, Bar, MessageLink } from './parts.js';
import { fileId, forget, sendName, savedSends } from './saved.js';
import { send, cancelSend } from './upload.js';

const ACTIVE_STATES = ['waiting', 'checking', 'uploading', 'reconnecting', 'uploaded', 'cancelling'];
const UNSENT_STATES = ['failed', 'cancelled', 'unknown'];
const MAX_POLLED = 20;

let items = [];
let queue = Promise.resolve();
let redraw = () => {};

addEventListener('beforeunload', event => items.some(item => ACTIVE_STATES.includes(item.state)) && event.preventDefault());

function choose(files) {
  const change = function (changes) {
    Object.assign(this, changes);
    redraw();
  };
  items = [...[...files].map(file => ({ file, state: 'chosen', sent: 0, change })), ...items];
  redraw();
}

const batchesOf = (chosen, target) => target.isTogether ? [chosen] : chosen.map(item => [item]);

const savedName = (batch, target) => sendName(target, batch.map(item => item.file));

/**
 * Queues the files of one click on Send. Their sends stay saved until all have succeeded. Otherwise, choosing the same
 * files again after an interruption would deliver the finished ones twice.
 */
function start(chosen, target) {
  const batches = batchesOf(chosen, target);
  const unsent = new Set(batches);
  function enqueue(batch) {
    const changeAll = changes => batch.forEach(item => item.change(changes));
    const canceller = new AbortController();
    let hasStarted = false;
    function cancel() {
      canceller.abort();
      changeAll({ state: hasStarted ? 'cancelling' : 'cancelled' });
    }
    function sendAgain() {
      if (batch[0].isRepeat) forget(savedName(batch, target));
      enqueue(batch);
    }
    unsent.add(batch);
    changeAll({ state: 'waiting', sent: 0, error: undefined, message: undefined, isRepeat: false, savedName: savedName(batch, target), batch, cancel, sendAgain });
    queue = queue.then(async () => {
      if (canceller.signal.aborted) return;
      hasStarted = true;
      if (await send(batch, target, canceller.signal)) unsent.delete(batch);
      if (unsent.size === 0) batches.forEach(done => forget(savedName(done, target)));
      redraw();
    }).catch(error => changeAll(canceller.signal.aborted ? { state: 'cancelled' } : { state: 'failed', error: error.message }));
  }
  batches.forEach(enqueue);
}

/** Refreshes the state of unsettled messages, starting with those that were polled longest ago. */
async function pollDeliveries() {
  const unsettled = items.filter(item => ['pending', 'suspended'].includes(item.state));
  for (const item of unsettled.sort((one, other) => (one.askedAt ?? 0) - (other.askedAt ?? 0)).slice(0, MAX_POLLED)) {
    item.askedAt = Date.now();
    const message = await get(`v1/messages/${item.id}`);
    if (ACTIVE_STATES.includes(item.state)) continue;
    item.change({ message, state: message.state, error: [message, ...message.deliveries].find(one => one.error)?.error.description });
  }
}

function Item({ item, maxSize }) {
  const { file, state, sent, message, error, isRepeat, batch } = item;
  const canSendAgain = (UNSENT_STATES.includes(state) || isRepeat) && batch.every(one => items.includes(one));
  const isActive = ACTIVE_STATES.includes(state);
  const remove = () => {
    items = items.filter(other => other !== item);
    redraw();
  };
  return html`
    <li class="pad stack">
      <div class="row apart">
        ${message ? html`<${MessageLink} of=${message} />` : html`<bdi>${file.name}</bdi>`}
        <div class="row">
          <span class="soft">${isActive && `${formatSize(sent)} of `}${formatSize(file.size)}</span>
          ${state !== 'chosen' && html`<${Badge} word=${state} />`}
          ${canSendAgain && html`<button class="small" aria-label="Send ${file.name} again" onClick=${item.sendAgain}>Send ${batch.length > 1 && 'all '}again</button>`}
          ${['chosen', ...UNSENT_STATES].includes(state) && html`<button class="small" aria-label="Remove ${file.name}" onClick=${remove}>Remove</button>`}
          ${isActive && html`<button class="small" aria-label="Cancel ${file.name}" onClick=${item.cancel}>Cancel</button>`}
        </div>
      </div>
      ${isActive && html`<${Bar} parts=${[{ paint: 'out', share: file.size ? sent / file.size : 1 }]} label="${formatSize(sent)} of ${formatSize(file.size)}" />`}
      ${error && html`<p class="soft bad">${error}</p>`}
      ${isRepeat && html`<p class="soft">The node already had this file from an earlier send, so it was not sent twice.</p>`}
      ${state === 'chosen' && file.size > maxSize && html`
        <p class="soft bad">It has ${pluralize(file.size, 'byte')}, and this inbox accepts at most ${pluralize(maxSize, 'byte')}.</p>`}
    </li>`;
}

function Interrupted({ saved, isInTheWay }) {
  async function discard() {
    const wasSent = await cancelSend(saved);
    forget(saved.name);
    redraw();
    return wasSent ? 'That send had finished, so the node has its files. Sending them now makes a second copy.' : 'The interrupted send is discarded.';
  }
  const names = html`<bdi>${saved.files.map(file => file.name).join(', ')}</bdi>`;
  return html`
    <div class="notice ${isInTheWay ? 'bad' : 'warn'}-tone" role="status">
      <p>
        ${saved.isTogether
          ? html`An all-or-none send of ${names} was interrupted. Choose exactly those files to continue it, or discard it.`
          : html`An interrupted send included ${names}, without “All or none”. Clear that checkbox to continue it, or discard it.`}
      </p>
      <div class="row"><${Action} kind="small" run=${discard}>Discard<//></div>
    </div>`;
}

export default function Send({ self, parameters }) {
  const [, setDrawn] = useState();
  const [isOver, setOver] = useState(false);
  redraw = () => setDrawn({});
  useLive('deliveries', pollDeliveries, 700);
  useEffect(() => {
    // Accept a drop anywhere on the page. Otherwise the browser would open a file that misses the drop zone.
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
  const chosen = items.filter(item => item.state === 'chosen');
  const chosenIds = new Set(chosen.map(item => fileId(item.file)));
  const running = new Set(items.filter(item => ACTIVE_STATES.includes(item.state)).map(item => item.savedName));
  const interrupted = savedSends(self.token, inbox.name).filter(saved => !running.has(saved.name));
  const sharesFiles = saved => saved.files.some(file => chosenIds.has(file.id));
  const mustBeTogether = inbox.requiresTransaction || interrupted.some(saved => saved.isTogether && sharesFiles(saved));
  const isTogether = mustBeTogether || parameters.together === 'true';
  const target = { token: self.token, inbox: inbox.name, isTogether };
  const continued = new Set(batchesOf(chosen, target).map(batch => savedName(batch, target)));
  const others = interrupted.filter(saved => !continued.has(saved.name));
  const canSend = chosen.length > 0 && !others.some(sharesFiles);
  const setOptions = changes => location.replace('#/send' + query({ ...parameters, ...changes }));
  const pick = event => {
    choose(event.target.files);
    event.target.value = '';
  };
  return html`
    <h1>Send</h1>
    ${others.filter(saved => saved.isTogether || sharesFiles(saved))
      .map(saved => html`<${Interrupted} key=${saved.name} saved=${saved} isInTheWay=${sharesFiles(saved)} />`)}
    <div class="card pad whole">
      <label class="drop ${isOver ? 'over' : ''}">
        Drop files here, or choose them
        <span class="soft">Up to ${formatSize(inbox.maxSize)} each. After a reload, choose the same files again to continue.</span>
        <input class="unseen" type="file" multiple onChange=${pick} />
      </label>
      <div class="controls">
        <label>Inbox
          <select value=${inbox.name} onChange=${event => setOptions({ inbox: event.target.value })}>
            ${self.inboxes.map(one => html`<option value=${one.name}>${one.name}</option>`)}
          </select>
        </label>
        <label class="tick">
          <input type="checkbox" checked=${isTogether} disabled=${mustBeTogether} onChange=${event => setOptions({ together: event.target.checked })} />
          All or none
        </label>
        <button class="primary" aria-disabled=${!canSend} onClick=${() => canSend && start(chosen, target)}>
          Send${chosen.length > 0 && ` ${pluralize(chosen.length, 'file')}, ${formatSize(sum(chosen, item => item.file.size))}`}
        </button>
      </div>
    </div>
    ${items.length > 0
      ? html`<ul class="list card">${items.map(item => html`<${Item} item=${item} maxSize=${inbox.maxSize} />`)}</ul>`
      : html`<p class="soft">To do the same from a terminal, run <code class="chip">cloakroom send --inbox ${inbox.name} ${isTogether && '--atomic '}--wait FILE...</code></p>`}`;
}
