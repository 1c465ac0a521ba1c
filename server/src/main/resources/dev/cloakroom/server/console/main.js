// The page layout, and the routing from a URL to a view.
import { html, render, useEffect, useLayoutEffect, useState } from './preact.js';
import { request, useLive, watchConnection } from './api.js';
import { Action, Toast, ConfirmDialog } from './actions.js';
import Journal from './journal.js';
import Message from './message.js';
import Messages from './messages.js';
import Overview from './overview.js';
import { EmptyState, LiveData } from './parts.js';
import Send from './send.js';
import Unfinished from './unfinished.js';

const canRead = self => self.may.includes('read');
const canSend = self => self.inboxes.length > 0;
const canSeeMessages = self => canRead(self) || canSend(self);

const VIEWS = [
  { path: 'overview', title: 'Overview', page: Overview, isFor: canRead },
  { path: 'messages', title: 'Messages', page: Messages, pageForId: Message, isFor: canSeeMessages },
  { path: 'send', title: 'Send', page: Send, isFor: canSend },
  { path: 'journal', title: 'Journal', page: Journal, isFor: canRead },
  { path: 'unfinished', title: 'Unfinished', page: Unfinished, isFor: canSeeMessages },
];

/** Parses the URL's fragment. For example, `#/messages/ID?a=b` has the path `messages`, an id and parameters. */
function parseRoute() {
  const [, path, id, search] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)/);
  return { path, id, parameters: Object.fromEntries(new URLSearchParams(search)) };
}

function useRoute() {
  const [current, setCurrent] = useState(parseRoute);
  useEffect(() => addEventListener('hashchange', () => setCurrent(parseRoute())), []);
  return current;
}

function View({ page, title, ...props }) {
  useLayoutEffect(() => {
    document.title = `${title} · Cloakroom`;
    if (document.activeElement.closest('nav') === null) document.querySelector('main').focus();
    scrollTo(0, 0);
  }, []);
  return html`<${page} ...${props} />`;
}

async function logOut() {
  await request('POST', 'logout').catch(error => {
    throw Object.assign(error, { consequence: 'You may still be logged in.' });
  });
  location.reload();
}

function Console() {
  const { path, id, parameters } = useRoute();
  const selfState = useLive('console/self', undefined, 10_000);
  const self = selfState.data;
  const allowedViews = self ? VIEWS.filter(view => view.isFor(self)) : [];
  const view = allowedViews.find(view => view.path === path || !path);
  return html`
    <header class="top">
      <div>
        <a class="brand" href="#/"><img src="console/files/icon.svg" alt="" width="28" height="28" />Cloakroom</a>
        <nav aria-label="Views">
          ${allowedViews.map(one => html`<a href="#/${one.path}" aria-current=${one === view ? 'page' : undefined}>${one.title}</a>`)}
        </nav>
        <div class="who soft">
          ${self?.token ? html`<span title=${self.token}>${self.token.replace(/ \(.*/, '')}</span><${Action} kind="small" run=${logOut}>Log out<//>` : self?.node}
        </div>
      </div>
    </header>
    <main tabindex="-1">
      ${!self && html`<${LiveData} of=${selfState} />`}
      ${view && html`
        <${View} key=${view.path + id} page=${(id && view.pageForId) || view.page} title=${view.title}
          self=${self} id=${id} parameters=${parameters} />`}
      ${self && !view && html`
        <${EmptyState} title="This page is not available">
          ${VIEWS.some(one => one.path === path || !path)
            ? html`Your token needs <code>${path === 'send' ? 'send:INBOX' : 'read'}</code> in its <code>allow</code> list.`
            : 'There is no page at this address.'}
        <//>`}
    </main>
    <${ConfirmDialog} />
    <${Toast} />`;
}

// Restore the keyboard focus when the focused element is removed, as a button often is after its action.
new MutationObserver(() => document.activeElement === document.body && document.querySelector('main')?.focus({ preventScroll: true }))
  .observe(document.body, { childList: true, subtree: true });

watchConnection();
render(html`<${Console} />`, document.body);
