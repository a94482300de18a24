// The runs that wait, kept up to date.

import { empty, html } from "../shared/js/dom.js";
import { Refused, get, poll, runPath, runRoute } from "./api.js";
import { request } from "./pending.js";
import { origin } from "./words.js";

const PAGE = 20;
/** A run can be decided and pause again between two looks at the list, so its card is renewed after so long. */
const FRESH = 20_000;

export function showInbox(page) {
  let [count, cards] = [PAGE, new Map()];
  const list = html("div", { class: "sections" });
  const more = html("button", { hidden: true, onclick: () => ((count += PAGE), polling.now()) }, "Show older ones");
  const nothing = empty("Nothing is waiting.");
  page.element.append(html("h1", {}, "Inbox"), list, more);

  async function cardOf(run) {
    const known = cards.get(run.id) ?? { element: html("a", { class: "card padded waiting", href: `#/${runPath(run.agent, run.id)}` }) };
    const usage = JSON.stringify(run.usage);
    if (known.usage === usage && Date.now() - known.at < FRESH) return [run.id, known];
    const { pending } = await get(`${runRoute(run.agent, run.id)}/view`).catch((error) => {
      if (error instanceof Refused && error.status === 404) return { pending: [] }; // It has just been removed.
      throw error;
    });
    known.element.hidden = !pending.length;
    known.element.replaceChildren(
      ...pending.flatMap(request).filter(Boolean),
      html("p", { class: "spread" }, html("span", { class: "muted" }, origin(run)), html("span", { class: "link" }, "Review")));
    return [run.id, { ...known, usage, at: pending.length ? Date.now() : 0 }];
  }

  const polling = poll(page, 2000, async () => {
    const runs = [];
    let cursor = "";
    do {
      const found = await get("runs", { status: "paused", limit: PAGE, cursor });
      runs.push(...found.runs);
      cursor = found.next;
    } while (cursor && runs.length < count);
    cards = new Map(await Promise.all(runs.map(cardOf)));
    const elements = cards.size ? [...cards.values()].map(({ element }) => element) : [nothing];
    const isSame = elements.length === list.children.length && elements.every((element, index) => element === list.children[index]);
    if (!isSame) list.replaceChildren(...elements);
    more.hidden = !cursor;
  });
}
