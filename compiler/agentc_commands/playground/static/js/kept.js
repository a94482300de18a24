// What was typed, kept for this tab so that a reload does not lose it. The browser forgets it when the tab is closed.

export function recall(key, revive) {
  return JSON.parse(sessionStorage.getItem(`typed:${key}`), revive) ?? undefined;
}

export function keep(key, value, replace) {
  sessionStorage.removeItem(`typed:${key}`); // If the new value does not fit, the old one must not come back.
  try {
    sessionStorage.setItem(`typed:${key}`, JSON.stringify(value, replace));
  } catch (error) {
    if (error.name !== "QuotaExceededError") throw error;
  }
}

/** Gives a path what was typed for the agent's `former` path, if it has one, and nothing else. */
export function carryOver(path, former) {
  const typedFor = (owner) => Object.entries(sessionStorage).filter(([key]) => key.startsWith(`typed:${owner}:`));
  const carried = typedFor(former);
  for (const [key] of [...typedFor(path), ...carried]) sessionStorage.removeItem(key);
  for (const [key, value] of carried) sessionStorage.setItem(`typed:${path}${key.slice(`typed:${former}`.length)}`, value);
}

/** Fills a box with what it held, and keeps what is typed into it. */
export function keptBox(key, box) {
  box.value = recall(key) ?? box.value;
  box.addEventListener("input", () => keep(key, box.value));
  return box;
}
