// Requests to the server. A failure is an Error with one line for the user, and the status if there was a reply.

// The token is what follows the # of the address, and is new at each start of the server.
const otherTabs = new BroadcastChannel("token");
otherTabs.onmessage = ({ data }) => history.replaceState(history.state, "", data);

/** Lets the tabs that an earlier server left behind carry on with this one. */
export const shareToken = () => otherTabs.postMessage(location.hash);

export async function call(method, path, body) {
  return (await send(method, path, body)).json();
}

/** The lines of JSON in a reply, as they come. */
export async function* stream(method, path, body, signal) {
  const reader = (await send(method, path, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Runs a job soon after the last wish for it, and never twice at once. */
export function unhurried(job, milliseconds) {
  let timer;
  let running = Promise.resolve();
  let queued = false;
  function start() {
    if (queued) return;
    queued = true;
    running = running.then(() => ((queued = false), job())).catch(reportError);
  }
  return () => {
    clearTimeout(timer);
    timer = setTimeout(start, milliseconds);
  };
}

async function send(method, path, body, signal) {
  const headers = { authorization: `Bearer ${location.hash.slice(1)}`, "content-type": "application/json" };
  const response = await fetch(`/api/${path}`, { method, headers, signal, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The playground does not answer. Is 'agentc dev' still running?");
  });
  if (response.ok) return response;
  const { message } = await response.json().catch(() => ({ message: "The playground failed. Its terminal says why." }));
  throw Object.assign(new Error(message), { status: response.status });
}
