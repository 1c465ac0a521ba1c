// The overview's cards for inboxes, stores and outlets.
import { html } from './preact.js';
import { Action } from './actions.js';
import { post } from './api.js';
import { formatNumber, formatSize, formatDuration, sum } from './format.js';
import { Badge, Bar, Code, messagesLink } from './parts.js';
import { describeWait, WaitEnd } from './waits.js';

const MAX_HOLDERS = 6;

/** Returns a store's usage against the nearer limit, its quota or its disk. With no limit, only `used` is set. */
export function storeUsage({ space: { quota, diskSize, diskFree, minFree }, holders }) {
  const used = sum(holders, holder => holder.bytes);
  const [limit] = [
    quota !== null && { whole: quota, room: quota - used, other: 0, name: `in a quota of ${formatSize(quota)}` },
    diskSize !== null && { whole: diskSize - minFree, room: diskFree - minFree, other: diskSize - diskFree - used, name: `on a disk of ${formatSize(diskSize)}` },
  ].filter(Boolean).sort((one, other) => one.room - other.room);
  return limit ? { ...limit, used, share: limit.room > 0 ? 1 - limit.room / limit.whole : 1 } : { used };
}

const lastHour = ({ messages, bytes }) =>
  messages ? `${formatNumber(messages)} in the last hour, ${formatSize(bytes)}` : 'Nothing in the last hour';

const Inbox = ({ inbox }) => html`
  <li class="card stack">
    <div class="row apart">
      <h3><a href=${messagesLink({ inbox: inbox.name })}>${inbox.name}</a></h3>
      <span class="soft">into ${inbox.store}</span>
    </div>
    <p class="soft">${lastHour(inbox.lastHour)}</p>
  </li>`;

function Holder({ store, reason, outlet, token, payloads, bytes }) {
  const description = `${formatNumber(payloads)} ${reason}${outlet ? ` at ${outlet}` : reason === 'suspended' ? ' with no outlet' : ''}${token ? `, from ${token}` : ''}`;
  const link = reason === 'uploading' ? '#/unfinished'
    : messagesLink({ store, outlet, sender: token, state: ['suspended', 'pending', 'held'].includes(reason) && reason });
  return html`<li><a href=${link}><i class="dot paint-${reason}" />${description}</a><span class="amount">${formatSize(bytes)}</span></li>`;
}

function Store({ store }) {
  const { used, whole, room, other, share, name } = storeUsage(store);
  const parts = [...store.holders.map(({ reason, bytes }) => ({ paint: reason, share: bytes / whole })), { paint: 'other', share: other / whole }];
  const rest = store.holders.slice(MAX_HOLDERS);
  return html`
    <li class="card stack">
      <div class="row apart">
        <h3><a href=${messagesLink({ store: store.name })}>${store.name}</a></h3>
        ${name && html`<${Badge} word=${share >= .9 && 'error'}>${Math.floor(100 * share)}% full<//>`}
      </div>
      ${name && html`<${Bar} parts=${parts} label="${formatSize(used)} ${name}" />`}
      <p class="soft">${used ? `${formatSize(used)} in use` : 'No payloads'}${name && `, and space for ${formatSize(Math.max(room, 0))} more ${name}`}</p>
      ${(used > 0 || other > 0) && html`
        <ul class="holders">
          ${store.holders.slice(0, MAX_HOLDERS).map(holder => html`<${Holder} ...${holder} />`)}
          ${rest.length > 0 && html`<li>${formatNumber(sum(rest, holder => holder.payloads))} more<span class="amount">${formatSize(sum(rest, holder => holder.bytes))}</span></li>`}
          ${other > 0 && html`<li><span><i class="dot paint-other" />Other files on the disk</span><span class="amount">${formatSize(other)}</span></li>`}
        </ul>`}
    </li>`;
}

function Outlet({ outlet: { name, type, backlog, failing, lastHour: traffic }, mayOperate }) {
  const step = backlog.paused ? 'Resume' : 'Pause';
  const togglePause = async () => `Outlet ${name} is ${(await post(`v1/outlets/${name}/${step.toLowerCase()}`)).paused ? 'paused' : 'running'}.`;
  async function test() {
    const { passed, detail } = await post(`v1/outlets/${name}/test`);
    if (!passed) throw new Error(`Outlet ${name} has failed its test. ${detail}`);
    return `Outlet ${name} has passed its test. ${detail}`;
  }
  const count = state => backlog[state] > 0 && html`
    <a class="row" href=${messagesLink({ outlet: name, state })}><${Badge} word=${state}>${formatNumber(backlog[state])} ${state}<//></a>`;
  return html`
    <li class="card stack">
      <div class="row apart">
        <h3 class="row"><a href=${messagesLink({ outlet: name })}>${name}</a><span class="soft">${type ?? 'removed'}</span></h3>
        ${mayOperate && type && html`
          <div class="row">
            <${Action} kind="small" label="Test ${name}" run=${test}>Test<//>
            <${Action} kind="small" label="${step} ${name}" run=${togglePause}>${step}<//>
          </div>`}
      </div>
      <div class="row">
        ${backlog.paused && html`<${Badge} word="paused" />`}
        ${count('suspended')}
        ${count('pending')}
        ${backlog.pending > 0 && html`<span class="soft">oldest: ${formatDuration(1000 * Math.max(backlog.oldestPendingSeconds, 1))}</span>`}
        ${!backlog.paused && !backlog.pending && !backlog.suspended && html`<${Badge} word="delivered">up to date<//>`}
      </div>
      ${Object.entries({ ...backlog.waitingFor && { [backlog.waitingFor]: 0 }, ...backlog.waiting }).map(([reason, waiting]) => reason !== 'pause' && html`
        <p class="soft">${formatNumber(waiting)} waiting for ${describeWait(reason)}<${WaitEnd} reason=${reason} until=${reason === backlog.waitingFor && backlog.waitingUntil} /></p>`)}
      ${failing && html`<p class="soft bad">${formatNumber(failing.count)} failing with <${Code}>${failing.code}<//>, and being retried</p>`}
      <p class="soft">${lastHour(traffic)}</p>
    </li>`;
}

export const Flow = ({ picture, mayOperate }) => html`
  <div class="flow">
    <section>
      <h2>Inboxes</h2>
      <ul class="stack">${picture.inboxes.map(inbox => html`<${Inbox} inbox=${inbox} />`)}</ul>
    </section>
    <section>
      <h2>Stores</h2>
      <ul class="stack">${picture.stores.map(store => html`<${Store} store=${store} />`)}</ul>
    </section>
    <section>
      <h2>Outlets</h2>
      <ul class="stack">${picture.outlets.map(outlet => html`<${Outlet} key=${outlet.name} outlet=${outlet} mayOperate=${mayOperate} />`)}</ul>
    </section>
  </div>`;
