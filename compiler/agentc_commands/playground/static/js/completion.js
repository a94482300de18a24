// Suggestions at the cursor. They open unasked, so Enter and Tab keep their meaning until the user shows interest.

import * as cm from "../vendor/codemirror.js";

/** `ask` gives the server's suggestions for a state and an offset. */
export function completion(ask) {
  async function source(context) {
    context.addEventListener("abort", () => {}, { onDocChange: true }); // The offers' places fit only this very text.
    const offers = await ask(context.state, context.pos);
    if (!offers?.length) return null;
    return { from: offers[0].from, filter: false, options: offers.map(option) };
  }
  return [
    cm.Prec.highest(cm.keymap.of([{ key: "Tab", run: onTab }])),
    cm.autocompletion({
      override: [source],
      selectOnOpen: false,
      icons: false,
      interactionDelay: 0,
      activateOnCompletion: ({ reopen }) => reopen,
      tooltipClass: (state) => (tabAccepts(state) ? "tab-accepts" : ""),
    }),
    afterUpdate(openUnasked),
    afterUpdate(acceptLate),
  ];
}

/** Later, so that every other listener sees the states in their order. */
const afterUpdate = (listener) =>
  cm.EditorView.updateListener.of((update) => queueMicrotask(() => update.view.state.doc === update.state.doc && listener(update)));

function option({ label, detail, documentation, from, to, text, snippet, reopen }) {
  const template = fromProtocol(snippet ?? text.replace(/[$\\]/g, "\\$&"));
  const apply = (view, chosen) => cm.snippet(template)(view, chosen, from, to);
  const hasGaps = snippet?.includes("${1"); // The list opens when Tab leaves them.
  const summary = detail || documentation.split(/(?<=\.)\s/)[0];
  return { label, detail: summary, info: documentation === summary ? "" : documentation, reopen: reopen && !hasGaps, apply };
}

/** The language server's snippets escape `$`, and may have `$0`. CodeMirror's escape a brace, and need `${0}`. */
function fromProtocol(snippet) {
  return snippet.replace(/(?:\\([$\\])|(#))([{}])?|\$(\d+)/g, (_, escaped, hash, brace, stop) =>
    stop ? `\${${stop}}` : (escaped ?? hash) + (brace ? `\\${brace}` : ""));
}

function beforeCursor({ doc, selection }) {
  return doc.sliceString(doc.lineAt(selection.main.head).from, selection.main.head);
}

/** At the start of a line Tab indents, and in a snippet it moves on, unless a suggestion is chosen. */
function tabAccepts(state) {
  if (cm.selectedCompletionIndex(state) !== null) return true;
  return /\S/.test(beforeCursor(state)) && !cm.hasNextSnippetField(state);
}

function onTab(view) {
  const status = cm.completionStatus(view.state);
  if (!status || !tabAccepts(view.state)) return toNextGap(view);
  if (status === "pending") waiting.set(view, view.state);
  else accept(view);
  return true;
}

function toNextGap(view) {
  if (!cm.nextSnippetField(view)) return false;
  if (view.state.selection.main.empty) cm.startCompletion(view);
  return true;
}

/** By view, the state in which Tab was pressed before the suggestions had come. */
const waiting = new WeakMap();

function accept(view) {
  if (cm.selectedCompletionIndex(view.state) === null) view.dispatch({ effects: cm.setSelectedCompletion(0) });
  cm.acceptCompletion(view);
}

function acceptLate({ view, state }) {
  const status = cm.completionStatus(state);
  const pressed = waiting.get(view);
  if (!pressed || status === "pending") return;
  waiting.delete(view);
  if (status && pressed.doc === state.doc && pressed.selection.eq(state.selection)) accept(view);
}

/** Typing opens the list by itself. This adds a line that is blank after a new line, an indent, a deletion or a click. */
function openUnasked({ view, state, transactions }) {
  const { empty, head } = state.selection.main;
  const isByUser = transactions.some((each) => ["input", "delete", "select.pointer"].some((event) => each.isUserEvent(event)));
  if (isByUser && empty && /^[\s-]*$/.test(state.doc.lineAt(head).text)) cm.startCompletion(view);
}
