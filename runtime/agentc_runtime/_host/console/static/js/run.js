// One run: what it waits for, what was decided and what came of that, and its timeline.

import { counted, html, say } from "../shared/js/dom.js";
import { Away, Refused, get, poll, post, runRoute } from "./api.js";
import { shown } from "./data.js";
import { OUTCOMES, decidedBy, timelineOf } from "./history.js";
import { card, decisionForm } from "./pending.js";
import { STATUSES, costOf, headed, origin, plain, titled, when } from "./words.js";

const ENDED = ["completed", "failed", "cancelled"];
const EXPLAINED = {
  ran: "The call was carried out.",
  failed: "The call failed.",
  unknown: "The call may or may not have taken effect. Find out before you do it again.",
  not_started: "The call was never started.",
  under_way: "The run is carrying on. What came of the call shows here when it ends or waits again.",
};

export function showRun(page, agent, id) {
  const route = runRoute(agent, id);
  const [head, waiting, rest] = [0, 1, 2].map(() => html("div", { class: "sections" }));
  const news = html("p", { class: "notice", role: "alert", hidden: true });
  page.element.append(head, news, waiting, rest);
  let [last, pause] = [null, null];
  let isOwn = false; // Whether the server took a decision on this pause from this page.
  let sending = null;

  async function send(body) {
    try {
      await (sending = post(`${route}/decisions`, body));
      isOwn = true;
    } catch (error) {
      if (error instanceof Away) return "No answer came, so your decision may or may not have arrived. This page will show which. Sending it again is safe.";
      if (!(error instanceof Refused)) throw error;
      return `Your decision was not taken. ${error.message}`;
    } finally {
      polling.now();
    }
  }

  function announce(run) {
    const decision = run.decisions.at(last.decisions.length);
    if (!decision) return say(news, `This run was ${STATUSES[run.status]} before anyone decided.`);
    const who = decision.by && decision.by === page.me.caller ? "You have" : `${plain(decision.by ?? "Someone")} has`;
    say(news, isOwn ? null : `${who} already decided on this, at ${when(decision.at)}.`);
  }

  const polling = poll(page, 1000, async () => {
    const run = await get(`${route}/view`);
    await sending?.catch(() => {});
    if (JSON.stringify(run) === JSON.stringify(last)) return false;
    // What is being typed stays for as long as the run waits for the same thing.
    const current = run.pending.length ? JSON.stringify([run.pending, run.decisions.length]) : null;
    if (current !== pause) {
      if (pause && (!current || run.decisions.length > last.decisions.length)) announce(run);
      if (pause) scrollTo(0, 0);
      waiting.replaceChildren(...(current ? pendingPart(run, page.me, send) : []));
      [pause, isOwn] = [current, false];
    }
    head.replaceChildren(heading(run));
    rest.replaceChildren(...details((last = run)).filter(Boolean));
    return ENDED.includes(run.status);
  });
}

function heading(run) {
  const { requests, input_tokens, output_tokens } = run.usage;
  const element = headed(html("h1", {}, titled(run.agent)), STATUSES[run.status]);
  const usage = `${counted(requests, "model request")} · ${counted(input_tokens + output_tokens, "token")} · ${costOf(run.usage)}`;
  element.append(...[run.description, origin(run), usage].filter(Boolean).map((text, index) => html("p", { class: (index > 0 || !run.description) && "muted" }, text)));
  return element;
}

function pendingPart({ pending }, me, send) {
  if (me.can.includes("decide")) return [decisionForm(pending, send)];
  return [...pending.map((call) => card(call)), html("p", { class: "muted" }, "Your key lets you read this, but not decide.")];
}

function details(run) {
  const section = (title, ...content) => html("section", { class: "stack" }, html("h2", {}, title), ...content);
  const timeline = timelineOf(run.timeline, run);
  const inner = new Map(run.pending.filter((call) => call.timeline.length).map((call) => [call.within, call]));
  return [
    run.decisions.length > 0 && section("Decisions", run.decisions.map(decisionCard).reverse()),
    run.input && section("Input", html("div", { class: "card padded" }, shown(run.input.value, run.input.form))),
    timeline.children.length > 0 && section("Timeline", timeline),
    ...[...inner.values()].map((call) => section(`What ${titled(call.agents.at(-1).name)} has done`, timelineOf(call.timeline))),
  ];
}

function decisionCard(decision) {
  const { name, description, args, value, outcome, message, kind, at } = decision;
  const part = (title, content) => content && Object.keys(content).length > 0 && [html("h3", {}, title), shown(content)];
  const asked = part(kind === "edited" ? "The agent had asked for" : "The agent asked for", args);
  const given = part({ edited: "Approved instead", denied: "Reason", answered: "Answer" }[kind], value);
  return html("div", { class: "card padded" },
    headed(html("h3", {}, description ?? titled(name)), OUTCOMES[outcome] ?? kind),
    html("div", {}, html("strong", {}, decidedBy(decision)), html("p", { class: "muted" }, when(at))),
    outcome && html("p", { class: "said" }, EXPLAINED[outcome], message && ` ${plain(message)}`),
    given,
    asked);
}
