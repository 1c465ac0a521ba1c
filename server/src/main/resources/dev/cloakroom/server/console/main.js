// The frame, and which view a URL shows.
import { html, render, useEffect, useLayoutEffect, useState } from './preact.js';
import { request, useLive, watchConnection } from './api.js';
import { Action, Outcome, Question } from './actions.js';
import Journal from './journal.js';
import Message from './message.js';
import Messages from './messages.js';
import Overview from './overview.js';
import { Empty, Live } from './parts.js';
import Send from './send.js';
import Unfinished from './unfinished.js';

const reads = self => self.may.includes('read');
const sends = self => self.inboxes.length > 0;
const seesMessages = self => reads(self) || sends(self);

const VIEWS = [
  { path: 'overview', title: 'Overview', page: Overview, isFor: reads },
  { path: 'messages', title: 'Messages', page: Messages, pageForId: Message, isFor: seesMessages },
  { path: 'send', title: 'Send', page: Send, isFor: sends },
  { path: 'journal', title: 'Journal', page: Journal, isFor: reads },
  { path: 'unfinished', title: 'Unfinished', page: Unfinished, isFor: seesMessages },
];

/** `#/messages/ID?a=b` has the path `messages`, an id and parameters. */
function place() {
  const [, path, id, search] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)/);
  return { path, id, parameters: Object.fromEntries(new URLSearchParams(search)) };
}

function usePlace() {
  const [current, setCurrent] = useState(place);
  useEffect(() => addEventListener('hashchange', () => setCurrent(place())), []);
  return current;
}

function View({ page, title, ...given }) {
  useLayoutEffect(() => {
    document.title = `${title} · Cloakroom`;
    if (document.activeElement.closest('nav') === null) document.querySelector('main').focus();
    scrollTo(0, 0);
  }, []);
  return html`<${page} ...${given} />`;
}

async function logOut() {
  await request('POST', 'logout').catch(error => {
    throw Object.assign(error, { consequence: 'You may still be logged in.' });
  });
  location.reload();
}

function Console() {
  const { path, id, parameters } = usePlace();
  const who = useLive('console/self', undefined, 10_000);
  const self = who.data;
  const offered = self ? VIEWS.filter(view => view.isFor(self)) : [];
  const view = offered.find(view => view.path === path || !path);
  return html`
    <header class="top">
      <div>
        <a class="brand" href="#/"><img src="console/files/icon.svg" alt="" width="28" height="28" />Cloakroom</a>
        <nav aria-label="Views">
          ${offered.map(one => html`<a href="#/${one.path}" aria-current=${one === view ? 'page' : undefined}>${one.title}</a>`)}
        </nav>
        <div class="who soft">
          ${self?.token ? html`${self.token}<${Action} kind="small" run=${logOut}>Log out<//>` : self?.node}
        </div>
      </div>
    </header>
    <main tabindex="-1">
      ${!self && html`<${Live} of=${who} />`}
      ${view && html`
        <${View} key=${view.path + id} page=${(id && view.pageForId) || view.page} title=${view.title}
          self=${self} id=${id} parameters=${parameters} />`}
      ${self && !view && html`
        <${Empty} title="There is nothing for you here">
          ${VIEWS.some(one => one.path === path || !path)
            ? html`Your token needs <code>${path === 'send' ? 'send:INBOX' : 'read'}</code> in its <code>allow</code>.`
            : 'No view has this address.'}
        <//>`}
    </main>
    <${Question} />
    <${Outcome} />`;
}

// A button that has done its work may be gone, and the keyboard's place with it.
new MutationObserver(() => document.activeElement === document.body && document.querySelector('main')?.focus({ preventScroll: true }))
  .observe(document.body, { childList: true, subtree: true });

watchConnection();
render(html`<${Console} />`, document.body);
