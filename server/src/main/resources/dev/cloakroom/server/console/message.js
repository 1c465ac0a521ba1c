// The page of one message: its state, its history and its actions.
import { html, useEffect } from './preact.js';
import { Action, confirmAndRun } from './actions.js';
import { get, ifMissing, post, query, useLive } from './api.js';
import { pluralize, formatDeliveries, formatDateTime, formatNumber, formatSize, formatDuration } from './format.js';
import { Badge, Code, LiveData, MessageLink, messagesLink, Time, toneClass } from './parts.js';
import { RedirectButton } from './redirect.js';
import { describeWait, WaitEnd } from './waits.js';

const MAX_STEPS = 200;
const MAX_RELATED = 10;

const isUnsettled = ({ state }) => ['pending', 'suspended', 'held'].includes(state);

/** Retries or resends, and reports the deliveries that still have to wait. */
async function retryOrResend(message, step, outlet) {
  const names = await get('v1/names');
  const after = await post(`v1/messages/${message.id}/${step}${query({ outlet })}`);
  const outlets = state => after.deliveries.filter(one => one.state === state && (!outlet || one.outlet === outlet)).map(one => one.outlet);
  const problems = [
    ...outlets('pending').filter(name => names.pausedOutlets.includes(name)).map(name => `It waits, because outlet ${name} is paused.`),
    ...outlets('suspended').filter(name => !names.outlets.includes(name)).map(name => `It stays suspended at ${name}, which has been removed.`),
  ];
  return { text: [step === 'retry' ? 'Retried.' : 'Resent.', ...problems].join(' '), tone: problems.length > 0 ? 'warn' : 'good' };
}

const terminate = (message, outlet) => confirmAndRun(async () => {
  const path = `v1/messages/${message.id}/terminate`;
  const { count, deletedPayloads, confirmation } = await get(`${path}/preview${query({ outlet })}`);
  return {
    title: html`Terminate <bdi>${message.name}</bdi>${outlet && ` at ${outlet}`}?`,
    body: html`
      <p>${count > 0 ? `This terminates ${formatDeliveries(count)}.` : 'Its payload will no longer be kept for a resend.'}</p>
      <p class="notice ${deletedPayloads ? 'bad' : 'warn'}-tone">
        <strong>${deletedPayloads ? `This destroys 1 payload, ${formatSize(message.size)}, permanently.` : 'This destroys no payload yet.'}</strong>
      </p>
      ${!deletedPayloads && html`<p class="soft">The payload is deleted when its other deliveries have ended and its inbox’s <code>keep</code> time has passed.</p>`}`,
    verb: deletedPayloads ? 'Destroy 1 payload' : 'Terminate',
    run: () => post(path + query({ outlet, confirm: confirmation })).then(() => 'Terminated.'),
  };
});

const Failure = ({ error }) => error && html`<p><${Code}>${error.code}<//> ${error.description}</p>`;

const Answer = ({ text }) => text && html`<pre class="answer" aria-label="The destination’s answer"><bdi>${text}</bdi></pre>`;

const Wait = ({ delivery: { waitingFor, waitingUntil, blockedBy }, blockers }) => waitingFor && waitingFor !== 'pause' && html`
  <p>
    Waiting for ${describeWait(waitingFor)}<${WaitEnd} reason=${waitingFor} until=${waitingUntil} />${blockedBy
      && html`: <${MessageLink} of=${blockers.find(one => one?.id === blockedBy) ?? { id: blockedBy, name: blockedBy }} />`}
  </p>`;

function Delivery({ message, delivery, blockers, outlets, isPaused, mayOperate }) {
  const { outlet, state, attempts, nextAttemptAt, error, redirectedTo } = delivery;
  const redirect = to => post(`v1/messages/${message.id}/redirect${query({ outlet, to })}`).then(() => `Redirected to ${to}.`);
  const button = step => html`
    <${Action} kind="small" label="${step} at ${outlet}" run=${() => retryOrResend(message, step.toLowerCase(), outlet)}>${step}<//>`;
  return html`
    <li class="pad stack">
      <div class="row apart">
        <div class="row">
          <h3>${outlet}</h3>
          ${redirectedTo ? html`<${Badge} word="redirected">redirected to ${redirectedTo}<//>` : html`<${Badge} word=${state} />`}
          <span class="soft">${pluralize(attempts, 'attempt')}${state === 'pending' && isPaused ? ', and its outlet is paused' : nextAttemptAt && html`, next attempt <${Time} at=${nextAttemptAt} />`}</span>
        </div>
        ${mayOperate && message.staged && html`
          <div class="row">
            ${isUnsettled(delivery) && html`
              <${RedirectButton} kind="small" from=${outlet} outlets=${outlets} subject=${message.name} label="Redirect from ${outlet}" redirect=${redirect} />`}
            ${!isUnsettled(delivery) ? button('Resend') : message.deliveries.length > 1 && html`
              ${button('Retry')}
              <${Action} kind="small danger" label="Terminate at ${outlet}" run=${() => terminate(message, outlet)}>Terminate…<//>`}
          </div>`}
      </div>
      <${Wait} delivery=${delivery} blockers=${blockers} />
      <${Failure} error=${error} />
      <${Answer} text=${state === 'delivered' && delivery.answer} />
    </li>`;
}

function Step({ event }) {
  const isOwn = event.topic === 'cloakroom.message';
  const counts = Object.entries(event.counts).filter(([name]) => name !== 'bytes').map(([name, count]) => `${formatNumber(count)} ${name}`);
  const notes = [
    !isOwn && `${event.host}/${event.process}`,
    event.step === 'attempt-failed' && `at ${event.outlet}`,
    event.durationMs !== null && `took ${formatDuration(event.durationMs)}`,
    event.elapsedMs > 0 && `${formatDuration(event.elapsedMs)} after receipt`,
    ...counts,
  ];
  return html`
    <li class=${toneClass(isOwn ? event.step : event.level)}>
      <div class="row apart">
        <div class="row"><h3>${isOwn ? event.step.replace('-', ' ') : event.topic}</h3>${event.code && html`<${Code}>${event.code}<//>`}</div>
        <time class="soft" datetime=${event.time}>${formatDateTime(event.time)}</time>
      </div>
      <p>${event.text}</p>
      <${Answer} text=${event.answer} />
      <p class="soft">${notes.filter(Boolean).join(' · ')}</p>
    </li>`;
}

function Properties({ message }) {
  const code = text => text && html`<code>${text}</code>`;
  const rows = [
    ['Id', code(message.id)],
    ['Inbox', message.inbox],
    ['Sender', message.sender],
    ['Received', formatDateTime(message.receivedAt)],
    ['Size', `${formatSize(message.size)} (${pluralize(message.size, 'byte')})`],
    ['Type', message.contentType],
    ['Payload', !message.staged ? 'deleted' : isUnsettled(message) ? 'staged' : 'staged until its inbox’s keep time has passed'],
    ['SHA-256', code(message.sha256)],
    ['CRC32C', code(message.crc32c)],
    ['Batch', message.batch !== message.id && html`<a href=${messagesLink({ batch: message.batch })}>${code(message.batch)}</a>`],
  ].filter(([, value]) => value);
  const properties = Object.entries(message.properties).map(([key, value]) => 
    [html`<${Code}>${key}<//>`, html`<a href=${messagesLink({ [`prop_${key}`]: value })} title="Find the messages with this value">${value}</a>`]);
  return html`<dl class="facts card pad">${[...rows, ...properties].map(([name, value]) => html`<dt>${name}</dt><dd><bdi>${value}</bdi></dd>`)}</dl>`;
}

/** Loads the messages that this one came from, came with, led to, or waits for. */
async function loadRelated(message) {
  const one = id => id && get(`v1/messages/${id}`).catch(ifMissing);
  const list = criteria => get('v1/messages' + query({ ...criteria, limit: MAX_RELATED }));
  const [parent, batch, made, ...blockers] = await Promise.all([
    one(message.parent), list({ batch: message.batch }), list({ parent: message.id }), ...message.deliveries.map(delivery => one(delivery.blockedBy)),
  ]);
  return { parent, batch, made, blockers };
}

function Related({ message, parent, batch, made }) {
  const { archive } = message.properties;
  const group = (title, items, more) => items.length > 0 && html`
    <li class="pad stack">
      <h3><bdi>${title}</bdi></h3>
      ${items.map(one => html`<div class="row apart"><${MessageLink} of=${one} />${one.state && html`<${Badge} word=${one.state} />`}</div>`)}
      ${more && html`<a href=${messagesLink(more)}>List all</a>`}
    </li>`;
  const groups = [
    message.parent && group('Made from', [parent ?? { id: message.parent, name: message.parent }]),
    group(archive ? `Also in ${archive}` : 'In the same batch', batch.items.filter(one => one.id !== message.id), batch.next && { batch: message.batch }),
    group('Made from this message', made.items, made.next && { parent: message.id }),
  ].filter(Boolean);
  return groups.length > 0 && html`<section><h2>Related messages</h2><ul class="list card">${groups}</ul></section>`;
}

export default function Message({ self, id }) {
  const mayOperate = self.may.includes('operate');
  const load = async () => {
    const message = await get(`v1/messages/${encodeURIComponent(id)}`);
    const { items } = await get('v1/events' + query({ message: id, last: MAX_STEPS, limit: MAX_STEPS }));
    return { message, related: await loadRelated(message), events: items.sort((one, other) => new Date(one.time) - new Date(other.time)) };
  };
  const show = ({ message, related, events }) => html`
    <div class="row apart">
      <div class="row"><h1><bdi>${message.name}</bdi></h1><${Badge} word=${message.state} /></div>
      <div class="row">
        ${message.staged && (self.may.includes('admin') || (self.inboxes.length > 0 && message.sender === self.token)) && html`
          <a class="button" href="v1/messages/${message.id}/payload" download>Download</a>`}
        ${mayOperate && isUnsettled(message) && html`
          <${Action} kind="primary" run=${() => retryOrResend(message, 'retry')}>${message.state === 'held' ? 'Deliver' : 'Retry'}<//>`}
        ${mayOperate && message.staged && html`<${Action} kind="danger" run=${() => terminate(message)}>Terminate…<//>`}
      </div>
    </div>
    <div class="split">
      <div class="stack">
        <section>
          <h2>Deliveries</h2>
          <ul class="list card">
            ${message.deliveries.map(delivery => html`<${Delivery} message=${message} delivery=${delivery} blockers=${related.blockers} outlets=${self.outlets} isPaused=${self.paused.includes(delivery.outlet)} mayOperate=${mayOperate} />`)}
            ${message.deliveries.length === 0 && html`<li class="pad">${message.error ? html`<${Failure} error=${message.error} />` : 'This message has no deliveries.'}</li>`}
          </ul>
        </section>
        <section>
          <h2>Timeline</h2>
          ${events.length === MAX_STEPS && html`<p class="soft">Only the latest events are shown. <code>cloakroom show</code> prints all of them.</p>`}
          <ol class="timeline card pad">
            ${events.length ? events.map(event => html`<${Step} key=${event.id} event=${event} />`) : html`<li>This message’s events are no longer in the journal.</li>`}
          </ol>
        </section>
      </div>
      <div class="stack">
        <section><h2>Properties</h2><${Properties} message=${message} /></section>
        <${Related} message=${message} ...${related} />
      </div>
    </div>`;
  const live = useLive(id, load);
  const name = live.data?.message.name ?? 'Message';
  useEffect(() => {
    document.title = `${name} · Cloakroom`;
  }, [name]);
  return html`<${LiveData} of=${live} show=${show} />`;
}
