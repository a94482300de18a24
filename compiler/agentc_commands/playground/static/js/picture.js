// Draws an agent as a tree that grows to the right.

import { html, svg } from "./dom.js";
import { showZoomable } from "./zoom.js";

const [HEIGHT, ROW, LINK, PADDING, BADGE] = [48, 58, 44, 12, 72];
const LONGEST = 44;
const [NAME_LETTER, DETAIL_LETTER] = [7.9, 6.4];

export function showPicture(root) {
  const boxes = [];
  const widths = [];
  let rows = 0;
  function place(box, depth) {
    const children = box.children.map((child) => place(child, depth + 1));
    const y = children.length ? (children[0].y + children.at(-1).y) / 2 : rows++ * ROW;
    widths[depth] = Math.max(widths[depth] ?? 0, widthOf(box));
    boxes.push({ ...box, children, depth, y });
    return boxes.at(-1);
  }
  place(root, 0);
  const left = (depth) => widths.slice(0, depth).reduce((sum, width) => sum + width + LINK, 0);
  const links = boxes.flatMap(({ children, depth, y }) =>
    children.map((child) => link(left(depth + 1) - LINK, y + HEIGHT / 2, child.y + HEIGHT / 2)));
  const [width, height] = [left(widths.length) - LINK + 2, rows * ROW - (ROW - HEIGHT) + 2];
  const drawing = svg("svg", { viewBox: `-1 -1 ${width} ${height}`, width, height, role: "group", "aria-label": `The parts of ${root.name}` },
    links, boxes.map((box) => drawn(box, left(box.depth), widths[box.depth])));
  const approvals = boxes.filter((box) => box.approval).map(({ name, approval }) =>
    html("p", { class: "muted" }, "A person approves ", html("code", {}, name),
      approval === "true" ? " at every call." : [" when ", html("code", {}, approval)]));
  showZoomable(root.name, root, drawing, approvals);
}

const shortened = (text) => (text.length > LONGEST ? `${text.slice(0, LONGEST - 1)}…` : text);

function widthOf({ name, detail, approval }) {
  const top = shortened(name).length * NAME_LETTER + (approval ? BADGE + PADDING : 0);
  return Math.max(top, shortened(detail).length * DETAIL_LETTER, 64) + 2 * PADDING;
}

function link(x, from, to) {
  return svg("path", { class: "link", d: `M${x} ${from}C${x + LINK / 2} ${from} ${x + LINK / 2} ${to} ${x + LINK} ${to}` });
}

function drawn({ kind, name, detail, approval, y }, x, width) {
  return svg("g", { class: `box ${kind}`, transform: `translate(${x} ${y})` },
    svg("title", {}, `${name}: ${detail}`),
    svg("rect", { width, height: HEIGHT, rx: 8 }),
    svg("text", { class: "name", x: PADDING, y: 20 }, shortened(name)),
    svg("text", { class: "detail", x: PADDING, y: 37 }, shortened(detail)),
    approval && svg("g", { class: "approval", transform: `translate(${width - BADGE - 7} 7)` },
      svg("rect", { width: BADGE, height: 18, rx: 9 }),
      svg("text", { x: BADGE / 2, y: 13 }, "approval")));
}
