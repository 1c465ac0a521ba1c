// The message search. The URL's parameters are the same as the API's, except for `text`, which searches names and properties together.
import { html, useLayoutEffect, useRef } from './preact.js';
import { get, query, useLive } from './api.js';
import { formatDateTime, formatSize } from './format.js';
import { Badge, Code, EmptyState, LiveData, messagesLink, MessageLink, Time } from './parts.js';

const STATES = ['pending', 'suspended', 'delivered', 'terminated', 'held'];
/** Resolves to the message whose id contains this text, if there is exactly one. */
async function findByIdPart(part) {
  const { items } = /^[0-9a-f-]{8,36}$/i.test(part) ? await get('v1/messages' + query({ idContains: part.toLowerCase(), limit: 2 })) : { items: [] };
  return items.length === 1 ? items[0] : undefined;
}

/** Criteria that links from other views can add, and that have no field in the form. */
const isExtraCriterion = name => /^(inbox|store|code|sender|batch|parent|nameContains|propertyValue|prop_.+)$/.test(name);

const PAGE_SIZE = 50;

/** Returns a page of the messages that match the criteria, and have the text as a property's value, as KEY=VALUE or, if asked, in their name. */
async function search({ text, ...criteria }, includeNames) {
  const [, key, value] = text?.match(/^(\w+)=(.+)$/) ?? [];
  const alternatives = text ? [{ propertyValue: text }, ...includeNames ? [{ nameContains: text }] : [], ...key ? [{ [`prop_${key}`]: value }] : []] : [{}];
  const pages = await Promise.all(alternatives.map(more => get('v1/messages' + query({ ...criteria, ...more, limit: PAGE_SIZE }))));
  const items = [...new Map(pages.flatMap(page => page.items).map(message => [message.id, message])).values()]
    .sort((one, other) => Date.parse(other.receivedAt) - Date.parse(one.receivedAt) || (one.id < other.id ? 1 : -1));
  const last = (items.length > PAGE_SIZE || pages.some(page => page.next)) && items[PAGE_SIZE - 1];
  return { items: items.slice(0, PAGE_SIZE), next: last && `${Date.parse(last.receivedAt)}_${last.id}` };
}

/** The API's `until` is exclusive, and the form's includes its whole minute. */
const MINUTE_MILLIS = 60_000;

const shifted = (time, millis) => new Date(Date.parse(time) + millis).toJSON();

const SelectField = ({ label, name, options, chosen }) => html`
  <label>${label}
    <select name=${name}>
      <option value="">Any</option>
      ${[...new Set([...options, chosen])].filter(Boolean).map(option => html`<option value=${option} defaultSelected=${option === chosen}>${option}</option>`)}
    </select>
  </label>`;

const DateTimeField = ({ label, name, time }) => html`
  <label>${label}<input type="datetime-local" name=${name} defaultValue=${time ? formatDateTime(time).slice(0, 16).replace(' ', 'T') : ''} /></label>`;

function Search({ self, criteria }) {
  const form = useRef();
  // Reset the form when the URL changes, for example after the Back button.
  useLayoutEffect(() => form.current.reset(), [query(criteria)]);
  async function submit(event) {
    event.preventDefault();
    const { text, senderContains, since, until, ...rest } = Object.fromEntries(new FormData(event.target));
    const found = await findByIdPart(text.trim()).catch(() => undefined);
    location.hash = found ? `#/messages/${found.id}`
      : messagesLink({ ...criteria, ...rest, text: text.trim(), senderContains: senderContains.trim(), since: shifted(since, 0), until: shifted(until, MINUTE_MILLIS) });
  }
  return html`
    <form class="search" ref=${form} role="search" onSubmit=${submit}>
      <label>Name, property or id<input type="search" name="text" placeholder="Such as an order number" defaultValue=${criteria.text ?? ''} /></label>
      <label>Sender<input name="senderContains" placeholder="Any part" defaultValue=${criteria.senderContains ?? ''} /></label>
      <${SelectField} label="State" name="state" options=${STATES} chosen=${criteria.state} />
      <${SelectField} label="Outlet" name="outlet" options=${self.outlets} chosen=${criteria.outlet} />
      <${DateTimeField} label="Received from" name="since" time=${criteria.since} />
      <${DateTimeField} label="Until" name="until" time=${shifted(criteria.until, -MINUTE_MILLIS)} />
      <button class="primary">Search</button>
    </form>`;
}

function Row({ message, code }) {
  const isRelevant = ({ error, state }) => code ? error?.code === code : error && state === message.state;
  const error = message.error ?? message.deliveries.find(isRelevant)?.error;
  return html`
    <tr>
      <td><${MessageLink} of=${message} /></td>
      <td><${Badge} word=${message.state} /> ${error && html`<${Code}>${error.code}<//>`}</td>
      <td><bdi>${message.sender}</bdi></td>
      <td class="soft">${message.inbox}${message.deliveries.length > 0 && ` → ${message.deliveries.map(delivery => delivery.outlet).join(', ')}`}</td>
      <td class="amount">${formatSize(message.size)}</td>
      <td class="amount soft"><${Time} at=${message.receivedAt} /></td>
    </tr>`;
}

export default function Messages({ self, parameters: { after, ...criteria } }) {
  const page = { ...criteria, after };
  const all = useLive('all' + query(page), () => search(page, true), 5000);
  // Properties have an index, but a search in names reads every message. So the first result does not wait for it.
  const quick = useLive('properties' + query(page), async () => criteria.text ? search(page, false) : { items: [] }, 5000);
  const isPartial = (!all.data || all.isOutdated) && !quick.isOutdated && quick.data?.items.length > 0;
  const emptyState = query(criteria)
    ? html`<${EmptyState} title="No message matches"><a href="#/messages">Show all messages.</a><//>`
    : html`<${EmptyState} title="There are no messages yet" command="cloakroom send FILE">Each received file is listed here, with its deliveries and history.<//>`;
  const show = ({ items, next }) => items.length === 0 ? emptyState : html`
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
      ${Object.keys(criteria).filter(name => isExtraCriterion(name) && criteria[name]).map(name => html`
        <a class="button small" href=${messagesLink({ ...criteria, [name]: '' })} title="Remove this criterion">${name}: ${criteria[name]} ×</a>`)}
    </div>
    <${Search} self=${self} criteria=${criteria} />
    ${isPartial && html`<p class="soft" role="status">These have a matching property. Names are still being searched…</p>`}
    <${LiveData} of=${isPartial ? quick : all} show=${show} />`;
}
