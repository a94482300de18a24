// The tabs of the right-hand side.

import { byId } from "./dom.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const panelOf = (tab) => tab.getAttribute("aria-controls");

export function selectTab(panel) {
  for (const tab of tabs) {
    const selected = panelOf(tab) === panel;
    tab.setAttribute("aria-selected", selected);
    tab.tabIndex = selected ? 0 : -1;
    byId(panelOf(tab)).hidden = !selected;
  }
}

tabs.forEach((tab, index) => {
  tab.onclick = () => selectTab(panelOf(tab));
  tab.onkeydown = ({ key }) => {
    const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[key];
    if (target === undefined) return;
    const next = tabs.at(target % tabs.length);
    next.focus();
    next.click();
  };
});
