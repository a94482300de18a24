// The frame of the Picture tab. A drawing opens at a size that can be read, and is zoomed and dragged from there.

import { byId, html } from "./dom.js";

const [LEAST, MOST, STEP] = [0.2, 3, 1.25];
const WHEEL_PIXELS_PER_DOUBLING = 300;

const paper = html("div", { class: "paper" });
/** A transform takes up no room, so this has the size that the paper appears to have. */
const sheet = html("div", { class: "sheet" }, paper);
const pane = html("div", { class: "pane", tabindex: 0, role: "group", "aria-label": "Picture. Arrows move it, + and - zoom." }, sheet);
const tool = (text, label, onclick) => html("button", { class: "quiet", "aria-label": label, title: label, onclick }, text);
const actualSize = tool("100%", "Actual size", () => zoomTo(1));
const enlarge = tool("Enlarge", null, () => (viewer.popover ? viewer.hidePopover() : cover()));
const viewer = html("div", { class: "viewer" },
  html("div", { class: "tools" },
    tool("−", "Zoom out", () => zoomTo(zoom / STEP)), actualSize, tool("+", "Zoom in", () => zoomTo(zoom * STEP)),
    tool("Fit", null, fit), enlarge),
  pane);

let zoom = 1;
let shown = {};

/** The zoom and the place outlive an edit of the agent. `data` is what `drawing` was made from. */
export function showZoomable(name, data, drawing, captions = []) {
  const before = shown;
  shown = { name, data: JSON.stringify(data), placed: before.placed && viewer.isConnected && name === before.name };
  if (viewer.isConnected && shown.data === before.data && name === before.name) return;
  if (!viewer.isConnected) byId("picture").replaceChildren(viewer);
  while (viewer.nextSibling) viewer.nextSibling.remove();
  viewer.after(...captions);
  paper.replaceChildren(drawing);
  place();
}

/** At the drawing's beginning: the root of a tree, or the first step of a graph. A hidden tab has no size yet. */
function place() {
  if (shown.placed || !pane.clientWidth) return;
  shown.placed = true;
  zoomTo(1);
  const [start, frame] = [sheet.querySelector(".box.agent, .node"), pane].map((each) => each.getBoundingClientRect());
  pane.scrollBy(start.left + start.width / 2 - frame.left - frame.width / 2, start.top + start.height / 2 - frame.top - frame.height / 2);
}

/** The point of the drawing at `x` and `y` of the window stays there. */
function zoomTo(wanted, { x, y } = middle()) {
  const [before, was] = [sheet.getBoundingClientRect(), zoom];
  zoom = Math.min(MOST, Math.max(LEAST, wanted));
  paper.style.scale = zoom;
  resize();
  actualSize.textContent = `${Math.round(zoom * 100)}%`;
  const after = sheet.getBoundingClientRect();
  pane.scrollBy(after.left + ((x - before.left) * zoom) / was - x, after.top + ((y - before.top) * zoom) / was - y);
}

function resize() {
  const { offsetWidth, offsetHeight } = paper;
  Object.assign(sheet.style, { width: `${offsetWidth * zoom}px`, height: `${offsetHeight * zoom}px` });
}

function middle() {
  const { left, top, width, height } = pane.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

function fit() {
  const margins = 2 * parseFloat(getComputedStyle(pane).paddingTop) + 1;
  zoomTo(Math.min(1, (pane.clientWidth - margins) / paper.offsetWidth, (pane.clientHeight - margins) / paper.offsetHeight));
}

function cover() {
  viewer.popover = "auto";
  viewer.showPopover();
}

viewer.ontoggle = ({ newState }) => {
  if (newState === "closed") viewer.popover = null;
  enlarge.textContent = viewer.popover ? "Close" : "Enlarge";
};

pane.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // A pinch on a touchpad comes with Ctrl too.
  event.preventDefault();
  zoomTo(zoom * 2 ** (-event.deltaY / WHEEL_PIXELS_PER_DOUBLING), event);
}, { passive: false });

pane.onkeydown = ({ key, ctrlKey, metaKey }) => {
  const wanted = { "+": zoom * STEP, "=": zoom * STEP, "-": zoom / STEP, 0: 1 }[key];
  if (wanted && !ctrlKey && !metaKey) zoomTo(wanted);
};

pane.onpointerdown = (down) => {
  if (down.pointerType === "touch" || down.button || (down.target === pane && isOnScrollbar(down))) return;
  const [left, top] = [pane.scrollLeft + down.x, pane.scrollTop + down.y];
  pane.setPointerCapture(down.pointerId);
  pane.onpointermove = ({ x, y }) => pane.scrollTo(left - x, top - y);
};
pane.onlostpointercapture = () => (pane.onpointermove = null);

const isOnScrollbar = ({ offsetX, offsetY }) => offsetX >= pane.clientWidth || offsetY >= pane.clientHeight;

new ResizeObserver(() => (resize(), place())).observe(paper);
