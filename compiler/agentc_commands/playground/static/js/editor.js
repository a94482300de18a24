// CodeMirror, set up for specs and for generated code. The colours are in editor.css.

import * as cm from "../vendor/codemirror.js";

const { tags } = cm;
const highlighting = cm.HighlightStyle.define([
  { tag: [tags.definition(tags.propertyName), tags.definition(tags.variableName)], class: "syntax-name" },
  { tag: [tags.string, tags.special(tags.string)], class: "syntax-string" },
  { tag: [tags.keyword, tags.labelName, tags.bool, tags.null, tags.number], class: "syntax-keyword" },
  { tag: tags.comment, class: "syntax-comment" },
  { tag: [tags.separator, tags.bracket], class: "syntax-mark" },
]);

/** In YAML, a wrapped line that began at the margin would look like a key. */
const hangingIndent = cm.EditorView.decorations.compute(["doc"], ({ doc }) => {
  const lines = Array.from({ length: doc.lines }, (_, index) => doc.line(index + 1));
  const marks = lines.filter(({ length }) => length > 32).map(({ from, text }) => {
    const style = `--hang: ${text.search(/[^ ]|$/) + 2}ch`;
    return cm.Decoration.line({ attributes: { style } }).range(from);
  });
  return cm.Decoration.set(marks);
});

const templates = cm.EditorView.decorations.compute(["doc"], ({ doc }) => {
  const tag = cm.Decoration.mark({ class: "syntax-template" });
  const found = [...doc.toString().matchAll(/\{\{.{0,200}?\}\}|\{%.{0,200}?%\}/g)];
  return cm.Decoration.set(found.map(({ index, 0: text }) => tag.range(index, index + text.length)));
});

const common = (label) => [
  cm.EditorView.cspNonce.of(document.querySelector("script[nonce]").nonce),
  cm.EditorView.contentAttributes.of({ "aria-label": label }),
  cm.lineNumbers(),
  cm.syntaxHighlighting(highlighting),
  cm.search({ top: true }),
  cm.keymap.of([...cm.defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...cm.searchKeymap]),
];

export const nothing = () => cm.EditorState.create({ extensions: [common("Empty"), cm.EditorState.readOnly.of(true)] });

export const newView = (parent) => new cm.EditorView({ parent, state: nothing() });

const undoHistory = new cm.Compartment();

/** Applied one after the other, these leave nothing to undo. */
export const forgetting = [[], cm.history()].map((extension) => ({ effects: undoHistory.reconfigure(extension) }));

export function editable(path, text, more, onChange) {
  const extensions = [
    common(path),
    /\.(ya?ml|json)$/i.test(path) ? cm.yaml() : [],
    undoHistory.of(cm.history()),
    more,
    cm.drawSelection(),
    cm.highlightActiveLine(),
    cm.bracketMatching(),
    cm.indentOnInput(),
    cm.lintGutter(),
    cm.EditorView.lineWrapping,
    hangingIndent,
    templates,
    cm.keymap.of([...cm.historyKeymap, ...cm.lintKeymap, cm.indentWithTab]),
    cm.EditorView.updateListener.of((update) => onChange(update.state, update.docChanged)),
  ];
  return cm.EditorState.create({ doc: text, extensions });
}

export function python(path, text) {
  return cm.EditorState.create({ doc: text, extensions: [common(path), cm.pythonLanguage, cm.EditorState.readOnly.of(true)] });
}

/** The one change that gives a state this text, so that the cursor outlives it. */
export function changeTo(state, text) {
  const old = state.doc.toString();
  const shorter = Math.min(old.length, text.length);
  let from = 0;
  let kept = 0;
  while (from < shorter && old[from] === text[from]) from++;
  while (kept < shorter - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) } };
}

export function mark(view, diagnostics, fix) {
  const marks = diagnostics.map(({ from, to, severity, message, help, fixes }) => ({
    from: within(view, from),
    to: within(view, to),
    severity,
    message: `${message}\n${help}`,
    actions: fixes.map((each) => ({ name: each.title, apply: () => fix(each) })),
  }));
  view.dispatch(cm.setDiagnostics(view.state, marks));
}

export function reveal(view, offset) {
  const anchor = within(view, offset);
  view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "center" }) });
  view.focus();
}

const within = (view, offset) => Math.min(offset, view.state.doc.length);
