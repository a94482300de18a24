// Calling the server. The key is kept for this tab, and is sent only in a header.

import { byId, say } from "../shared/js/dom.js";

const ROOT = new URL(".", location.href); // The application may be mounted under any path.
const STORED = `agentc key ${ROOT.pathname}`;
const PATIENCE = 15_000;

export const key = {
  get: () => sessionStorage.getItem(STORED),
  set: (text) => sessionStorage.setItem(STORED, text),
  forget: () => sessionStorage.removeItem(STORED),
};

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** No answer came, so what was asked for may or may not have happened. */
export class Away extends Error {}

export const runPath = (agent, id) => `runs/${encodeURIComponent(agent)}/${encodeURIComponent(id)}`;

export const runRoute = (agent, id) => `agents/${encodeURIComponent(agent)}/runs/${encodeURIComponent(id)}`;

export const get = (route, query = {}) => send(`${route}?${new URLSearchParams(query)}`, {});

export const post = (route, body) => send(route, { method: "POST", body, headers: { "content-type": "application/json" } });

async function send(route, request) {
  const headers = { ...request.headers, ...(key.get() && { authorization: `Bearer ${key.get()}` }) };
  let response, data;
  try {
    response = await fetch(new URL(route, ROOT), { ...request, headers, cache: "no-store", signal: AbortSignal.timeout(PATIENCE) });
    data = await response.json();
  } catch {
    response = null;
  }
  if (!response || response.status >= 500) {
    say(byId("away"), `${data?.error ?? "The server cannot be reached."} What you see may be out of date. Trying again…`);
    throw new Away();
  }
  say(byId("away"), null);
  if (response.status === 401) dispatchEvent(new Event("signed-out"));
  if (!response.ok) throw new Refused(response.status, data.error);
  return data;
}

/** Calls `load` until it gives true or the page is left. The result's `now` cuts the wait for the next call short. */
export function poll({ signal, fail }, milliseconds, load) {
  let wake;
  let isDue = false;
  const now = () => ((isDue = true), wake?.());
  document.addEventListener("visibilitychange", now, { signal });
  (async () => {
    while (!signal.aborted) {
      isDue = false;
      try {
        if (!document.hidden && (await load())) return;
      } catch (error) {
        if (error instanceof Refused) return fail(error);
        if (!(error instanceof Away)) throw error;
      }
      if (!isDue) await new Promise((resolve) => setTimeout((wake = resolve), milliseconds));
    }
  })();
  return { now };
}
