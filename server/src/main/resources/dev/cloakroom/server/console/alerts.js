// The overview's lists of alerts, expected files, and messages that block others.
import { html } from './preact.js';
import { formatDateTime, pluralize } from './format.js';
import { Badge, Code, MessageLink, Time } from './parts.js';

export const Alerts = ({ alerts }) => alerts.length > 0 && html`
  <section>
    <h2>Alerts</h2>
    <ul class="list card alerts">
      ${alerts.map(({ kind, text, since }) => html`
        <li class="pad"><${Badge} word="error">${kind}<//><p>${text}</p><span class="soft amount">fired <${Time} at=${since} /></span></li>`)}
    </ul>
  </section>`;

export const Blocking = ({ messages }) => messages.length > 0 && html`
  <section>
    <h2>Blocking later messages</h2>
    <ul class="list card">
      ${messages.map(message => html`
        <li class="pad">
          <p><${MessageLink} of=${message} /> has failed at ${message.outlet} with <${Code}>${message.code}<//>, and blocks ${pluralize(message.blocked, 'later message')} with the same key.</p>
        </li>`)}
    </ul>
  </section>`;

export const ExpectedFiles = ({ files }) => files.length > 0 && html`
  <section>
    <h2>Expected files</h2>
    <div class="card">
      <table>
        <thead><tr><th>Name</th><th>State</th><th>Inbox</th><th>Due by</th><th class="amount">Last arrived</th></tr></thead>
        <tbody>
          ${files.map(file => html`
            <tr>
              <td>${file.name}</td>
              <td><${Badge} word=${file.state} /></td>
              <td class="soft">${file.inbox}</td>
              <td>${formatDateTime(file.dueAt)}</td>
              <td class="amount">${file.lastMessage ? html`<a href="#/messages/${file.lastMessage}"><${Time} at=${file.lastArrivedAt} /></a>` : 'not yet'}</td>
            </tr>`)}
        </tbody>
      </table>
    </div>
  </section>`;
