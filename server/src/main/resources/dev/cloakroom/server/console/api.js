// The way to the node. URLs are relative, so that the console works below a proxy's path.
import { useEffect, useState } from './preact.js';

export const nodeUrl = new URL('.', location).href.slice(0, -1);

/** A refusal, or with no status a node that cannot be reached. */
export class Problem extends Error {
  constructor(status, text) {
    let problem = { detail: status ? `The answer was HTTP ${status}.` : 'The node cannot be reached.' };
    try {
      problem = { ...problem, ...JSON.parse(text) };
    } catch {
      // It is a proxy's page, or nothing.
    }
    super(problem.detail);
    this.status = status;
    this.code = problem.code;
  }
}

export const OWN_REQUEST = { 'X-Requested-With': 'console' };

/** Leaves out what is empty. */
export function query(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return text && '?' + text;
}

export async function request(method, path, headers, body) {
  const response = await fetch(path, { method, headers: { ...OWN_REQUEST, ...headers }, body }).catch(() => {
    throw new Problem(0);
  });
  if (response.status === 401) location.reload();
  if (!response.ok) throw new Problem(response.status, await response.text());
  return response;
}

export const get = async path => (await request('GET', path)).json();

export const post = async (path, body) => (await request('POST', path, {}, JSON.stringify(body))).json();

/** Only a 404 says no. */
export const isMessage = id => get(`v1/messages/${id}`).then(() => true, error => error.status === 404 ? false : Promise.reject(error));

const changes = new EventTarget();

/** Has every view ask again at once. */
export const refresh = () => changes.dispatchEvent(new Event('change'));

/** Keeps asking while the page is seen, and more seldom the longer an answer takes. `load` gets its previous result. */
export function useLive(key, load = () => get(key), pause = 2000) {
  const [state, setState] = useState({});
  useEffect(() => {
    let timer, data, round = 0;
    async function ask() {
      const mine = ++round;
      const start = performance.now();
      clearTimeout(timer);
      const outcome = await load(data).then(result => ({ data: result }), error => ({ data, error }));
      if (mine !== round) return;
      data = outcome.data;
      setState({ key, ...outcome });
      if (!document.hidden) timer = setTimeout(ask, Math.max(pause, 4 * (performance.now() - start)));
    }
    ask();
    changes.addEventListener('change', ask);
    document.addEventListener('visibilitychange', ask);
    return () => {
      round++;
      clearTimeout(timer);
      changes.removeEventListener('change', ask);
      document.removeEventListener('visibilitychange', ask);
    };
  }, [key]);
  return { ...state, isOutdated: state.key !== key };
}
