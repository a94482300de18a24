// Signing in, and showing the page that the address names.

import { byId, html, say } from "../shared/js/dom.js";
import { get, key, poll } from "./api.js";
import { showInbox } from "./inbox.js";
import { showOverview } from "./overview.js";
import { showRun } from "./run.js";
import { showRuns } from "./runs.js";
import { plain } from "./words.js";

let me = null;
let leaving = new AbortController();

/** What a page draws into. Nothing that it does after it was left is seen. */
function newPage() {
  leaving.abort();
  leaving = new AbortController();
  const element = html("div", { class: "sections" });
  byId("page").replaceChildren(element);
  byId("pages").hidden = !me;
  byId("account").hidden = !me?.caller;
  const fail = ({ message }) => element.replaceChildren(html("p", { class: "error", role: "alert" }, message));
  return { element, me, fail, signal: leaving.signal };
}

function navigate() {
  if (!me) return;
  const { pathname, searchParams } = new URL(`console:${location.hash.slice(1).replace(/^\/*/, "/")}`);
  const [, name, agent, id] = pathname.split("/");
  const current = name === "runs" || name === "overview" ? name : "inbox";
  for (const link of byId("pages").children) link.ariaCurrent = link.hash === `#/${current}` ? "page" : null;
  const page = newPage();
  byId("page").focus({ preventScroll: true });
  scrollTo(0, 0);
  if (name === "runs" && id) return showRun(page, decodeURIComponent(agent), id);
  if (!me.can.includes("read")) return page.fail({ message: "Your key does not allow you to see the list of runs. It needs the right 'read'." });
  ({ inbox: showInbox, runs: showRuns, overview: showOverview })[current](page, searchParams);
}

function start() {
  const page = newPage();
  poll(page, 2000, async () => {
    const found = await get("me");
    if (page.signal.aborted) return;
    me = found;
    byId("who").textContent = `Signed in as ${plain(me.caller ?? "")}${me.can.includes("decide") ? "" : ", who cannot decide"}`;
    navigate();
  });
}

function askForKey(objection) {
  me = null;
  key.forget();
  const input = html("input", { id: "key", type: "password", autocomplete: "current-password", required: true });
  const error = html("p", { class: "error", role: "alert" });
  say(error, objection);
  function onsubmit(event) {
    event.preventDefault();
    const text = input.value.trim();
    if (!/^[ -~]+$/.test(text)) return say(error, "That is not a key or a token. Copy it again.");
    key.set(text);
    start();
  }
  newPage().element.append(
    html("form", { class: "card padded", onsubmit },
      html("h1", {}, "Sign in"),
      html("label", { for: "key" }, "Your key or token"),
      input,
      error,
      html("button", { class: "primary" }, "Sign in"),
      html("p", { class: "muted" }, "It is kept until you close this tab.")));
}

addEventListener("hashchange", navigate);
addEventListener("signed-out", () => {
  if (byId("key")) return;
  askForKey(key.get() && "The server does not accept this key or token. It may have expired.");
});
byId("sign-out").addEventListener("click", () => askForKey());
start();
