// Requests to the node. URLs are relative, so that the console works under a proxy's path prefix.
import { useEffect, useState } from './preact.js';

const PROBE_PAUSE_MILLIS = 1500;
const PROBE_TIMEOUT_MILLIS = 5000;
const SLOW_MILLIS = 8000;

export const nodeUrl = new URL('.', location).href.slice(0, -1);

/** An error response. Status 0 means that the node cannot be reached. */
export class ApiError extends Error {
  constructor(status, text) {
    let problem = { detail: status ? `The response was HTTP ${status}.` : 'The node cannot be reached.' };
    try {
      problem = { ...problem, ...JSON.parse(text) };
    } catch {
      // The body is empty, or is a proxy's error page.
    }
    super(problem.detail);
    this.status = status;
    this.code = problem.code;
  }
}

export const CSRF_HEADER = { 'X-Requested-With': 'console' };

export const sleep = millis => new Promise(resolve => setTimeout(resolve, millis));

/** Builds a query string, and leaves out empty values. */
export function query(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return text && '?' + text;
}

/** Dispatches the events `refresh`, `unreachable` and `reachable`. */
export const events = new EventTarget();

/** Makes every view reload its data at once. */
export const refresh = () => events.dispatchEvent(new Event('refresh'));

let openRequests = new AbortController();

/**
 * Detects a frozen node, which accepts connections but never responds. Requests have no timeout, because some normally
 * take minutes. Instead, all open requests are aborted when a health check gets no response.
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

/** Resolves to the response's headers and text. */
export async function request(method, path, headers, body) {
  let response, text;
  try {
    response = await fetch(path, { method, headers: { ...CSRF_HEADER, ...headers }, body, cache: 'no-store', signal: openRequests.signal });
    text = await response.text();
  } catch {
    throw new ApiError(0);
  }
  if (response.status === 401) location.reload();
  if (!response.ok) throw new ApiError(response.status, text);
  return { headers: response.headers, text };
}

export const get = async path => JSON.parse((await request('GET', path)).text);

export const post = async (path, body) => JSON.parse((await request('POST', path, {}, JSON.stringify(body))).text);

/** For `catch`: turns a 404 into undefined. */
export const ifMissing = error => error.status === 404 ? undefined : Promise.reject(error);

/** Resolves to false only for a 404. Other errors reject. */
export const isMessage = async id => Boolean(await get(`v1/messages/${id}`).catch(ifMissing));

/**
 * Polls while the page is visible, and less often if responses stay slow. `load` receives its previous result. `error`
 * is set whenever the data may be out of date.
 */
export function useLive(key, load = () => get(key), pause = 2000) {
  const [state, setState] = useState({});
  useEffect(() => {
    let timer, data, latestPoll = 0, previousMillis = 0;
    const fail = error => setState({ key, data, error });
    async function poll() {
      const thisPoll = ++latestPoll;
      const start = performance.now();
      clearTimeout(timer);
      timer = setTimeout(() => fail(new Error('The node is slow to respond.')), SLOW_MILLIS);
      const outcome = await load(data).then(result => ({ data: result }), error => ({ data, error }));
      if (thisPoll !== latestPoll) return;
      clearTimeout(timer);
      data = outcome.data;
      setState({ key, ...outcome });
      const millis = outcome.error ? 0 : performance.now() - start;
      if (!document.hidden) timer = setTimeout(poll, Math.max(pause, 4 * Math.min(millis, previousMillis)));
      previousMillis = millis;
    }
    const listeners = new AbortController();
    events.addEventListener('refresh', poll, { signal: listeners.signal });
    events.addEventListener('unreachable', () => fail(new ApiError(0)), { signal: listeners.signal });
    document.addEventListener('visibilitychange', poll, { signal: listeners.signal });
    poll();
    return () => {
      latestPoll++;
      clearTimeout(timer);
      listeners.abort();
    };
  }, [key]);
  return { ...state, isOutdated: state.key !== key };
}
