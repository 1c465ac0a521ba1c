// Finds messages. The URL's parameters are those of the API.
import { html, useLayoutEffect, useRef } from './preact.js';
import { get, query, useLive } from './api.js';
import { moment, size } from './format.js';
import { Badge, Code, Empty, Live, messagesLink, Name, Time } from './parts.js';

const STATES = ['pending', 'suspended', 'delivered', 'terminated', 'held'];
/** The one message whose id has this in it, if it can be part of one. */
async function withId(part) {
  const { items } = /^[0-9a-f-]{8,36}$/i.test(part) ? await get('v1/messages' + query({ idContains: part.toLowerCase(), limit: 2 })) : { items: [] };
  return items.length === 1 ? items[0] : undefined;
}

/** Those that links from other views add, and the form has no field for. */
const NARROWED_BY = ['inbox', 'store', 'code', 'sender'];

/** The API's `until` is exclusive, and the form's includes its whole minute. */
const MINUTE_MILLIS = 60_000;

const shifted = (time, millis) => new Date(Date.parse(time) + millis).toJSON();

const Choice = ({ label, name, options, chosen }) => html`
  <label>${label}
    <select name=${name}>
      <option value="">Any</option>
      ${[...new Set([...options, chosen])].filter(Boolean).map(option => html`<option value=${option} defaultSelected=${option === chosen}>${option}</option>`)}
    </select>
  </label>`;

const When = ({ label, name, time }) => html`
  <label>${label}<input type="datetime-local" name=${name} defaultValue=${time ? moment(time).slice(0, 16).replace(' ', 'T') : ''} /></label>`;

function Search({ self, criteria }) {
  const form = useRef();
  // What was typed gives way to the URL, as on going back.
  useLayoutEffect(() => form.current.reset(), [query(criteria)]);
  async function submit(event) {
    event.preventDefault();
    const { nameContains, senderContains, since, until, ...rest } = Object.fromEntries(new FormData(event.target));
    const found = await withId(nameContains.trim()).catch(() => undefined);
    location.hash = found ? `#/messages/${found.id}`
      : messagesLink({ ...criteria, ...rest, nameContains: nameContains.trim(), senderContains: senderContains.trim(), since: shifted(since, 0), until: shifted(until, MINUTE_MILLIS) });
  }
  return html`
    <form class="search" ref=${form} role="search" onSubmit=${submit}>
      <label>Name or id<input type="search" name="nameContains" placeholder="Any part of a name" defaultValue=${criteria.nameContains ?? ''} /></label>
      <label>Sender<input name="senderContains" placeholder="Any part" defaultValue=${criteria.senderContains ?? ''} /></label>
      <${Choice} label="State" name="state" options=${STATES} chosen=${criteria.state} />
      <${Choice} label="Outlet" name="outlet" options=${self.outlets} chosen=${criteria.outlet} />
      <${When} label="Received from" name="since" time=${criteria.since} />
      <${When} label="Until" name="until" time=${shifted(criteria.until, -MINUTE_MILLIS)} />
      <button class="primary">Search</button>
    </form>`;
}

function Row({ message, code }) {
  const isTelling = ({ error, state }) => code ? error?.code === code : error && state === message.state;
  const error = message.error ?? message.deliveries.find(isTelling)?.error;
  return html`
    <tr>
      <td><${Name} of=${message} /></td>
      <td><${Badge} word=${message.state} /> ${error && html`<${Code}>${error.code}<//>`}</td>
      <td><bdi>${message.sender}</bdi></td>
      <td class="soft">${message.inbox}${message.deliveries.length > 0 && ` → ${message.deliveries.map(delivery => delivery.outlet).join(', ')}`}</td>
      <td class="amount">${size(message.size)}</td>
      <td class="amount soft"><${Time} at=${message.receivedAt} /></td>
    </tr>`;
}

export default function Messages({ self, parameters: { after, ...criteria } }) {
  const none = query(criteria)
    ? html`<${Empty} title="No message matches"><a href="#/messages">Show all messages.</a><//>`
    : html`<${Empty} title="There are no messages yet" command="cloakroom send FILE">Each file that comes in is listed here, with all that becomes of it.<//>`;
  const show = ({ items, next }) => items.length === 0 ? none : html`
    <div class="card">
      <table>
        <thead><tr><th>Name</th><th>State</th><th>Sender</th><th>Inbox → outlets</th><th class="amount">Size</th><th class="amount">Received</th></tr></thead>
        <tbody>${items.map(message => html`<${Row} key=${message.id} message=${message} code=${criteria.code} />`)}</tbody>
      </table>
    </div>
    <div class="row" onClick=${() => scrollTo(0, 0)}>
      ${after && html`<a class="button" href=${messagesLink(criteria)}>Newest</a>`}
      ${next && html`<a class="button" href=${messagesLink({ ...criteria, after: next })}>Older</a>`}
    </div>`;
  return html`
    <div class="row">
      <h1>Messages</h1>
      ${NARROWED_BY.filter(name => criteria[name]).map(name => html`
        <a class="button small" href=${messagesLink({ ...criteria, [name]: '' })} title="Remove this criterion">${name}: ${criteria[name]} ×</a>`)}
    </div>
    <${Search} self=${self} criteria=${criteria} />
    <${Live} of=${useLive('v1/messages' + query({ ...criteria, after, limit: 50 }), undefined, 5000)} show=${show} />`;
}
