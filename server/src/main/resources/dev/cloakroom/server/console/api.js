// Requests to the node. URLs are relative, so that the console works below a proxy's path.
import { useEffect, useState } from './preact.js';

const PROBE_PAUSE_MILLIS = 1500;
const PROBE_TIMEOUT_MILLIS = 5000;
const SLOW_MILLIS = 8000;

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

export const sleep = millis => new Promise(resolve => setTimeout(resolve, millis));

/** Leaves out what is empty. */
export function query(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return text && '?' + text;
}

/** Has the events `refresh`, `unreachable` and `reachable`. */
export const events = new EventTarget();

/** Makes every view reload its data at once. */
export const refresh = () => events.dispatchEvent(new Event('refresh'));

let openRequests = new AbortController();

/**
 * A frozen node accepts connections and never answers. A request has no timeout, since some rightly take minutes.
 * Instead, all open requests are aborted when the node does not answer a health check.
 */
export async function watchConnection() {
  for (let wasReachable = true; ; await sleep(PROBE_PAUSE_MILLIS)) {
    const isReachable = await fetch('healthz', { cache: 'no-store', signal: AbortSignal.timeout(PROBE_TIMEOUT_MILLIS) })
      .then(response => response.text()).then(() => true, () => false);
    if (!isReachable) {
      openRequests.abort();
      openRequests = new AbortController();
      events.dispatchEvent(new Event('unreachable'));
    } else if (!wasReachable) {
      events.dispatchEvent(new Event('reachable'));
      refresh();
    }
    wasReachable = isReachable;
  }
}

/** Resolves to the answer's headers and text. */
export async function request(method, path, headers, body) {
  let response, text;
  try {
    response = await fetch(path, { method, headers: { ...OWN_REQUEST, ...headers }, body, cache: 'no-store', signal: openRequests.signal });
    text = await response.text();
  } catch {
    throw new Problem(0);
  }
  if (response.status === 401) location.reload();
  if (!response.ok) throw new Problem(response.status, text);
  return { headers: response.headers, text };
}

export const get = async path => JSON.parse((await request('GET', path)).text);

export const post = async (path, body) => JSON.parse((await request('POST', path, {}, JSON.stringify(body))).text);

/** For `catch`: turns a 404 into undefined. */
export const ifMissing = error => error.status === 404 ? undefined : Promise.reject(error);

/** Only a 404 says no. */
export const isMessage = async id => Boolean(await get(`v1/messages/${id}`).catch(ifMissing));

/**
 * Polls while the page is visible, and less often if the answers keep being slow. `load` gets its previous result.
 * `error` is set whenever the data may be out of date.
 */
export function useLive(key, load = () => get(key), pause = 2000) {
  const [state, setState] = useState({});
  useEffect(() => {
    let timer, data, round = 0, previousMillis = 0;
    const fail = error => setState({ key, data, error });
    async function poll() {
      const mine = ++round;
      const start = performance.now();
      clearTimeout(timer);
      timer = setTimeout(() => fail(new Error('The node is slow to answer.')), SLOW_MILLIS);
      const outcome = await load(data).then(result => ({ data: result }), error => ({ data, error }));
      if (mine !== round) return;
      clearTimeout(timer);
      data = outcome.data;
      setState({ key, ...outcome });
      const millis = outcome.error ? 0 : performance.now() - start;
      if (!document.hidden) timer = setTimeout(poll, Math.max(pause, 4 * Math.min(millis, previousMillis)));
      previousMillis = millis;
    }
    const listeners = new AbortController();
    events.addEventListener('refresh', poll, { signal: listeners.signal });
    events.addEventListener('unreachable', () => fail(new Problem(0)), { signal: listeners.signal });
    document.addEventListener('visibilitychange', poll, { signal: listeners.signal });
    poll();
    return () => {
      round++;
      clearTimeout(timer);
      listeners.abort();
    };
  }, [key]);
  return { ...state, isOutdated: state.key !== key };
}
