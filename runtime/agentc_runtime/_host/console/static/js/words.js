// Names, times and amounts as a person reads them.

import { html } from "../shared/js/dom.js";

export const STATUSES = { paused: "waiting", queued: "queued", running: "running", completed: "done", failed: "failed", cancelled: "cancelled" };

// These hide or reorder text, so that a person could approve something other than what they read.
const DECEPTIVE = /[\0-\x08\x0b\x0c\x0e-\x1f\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

export const plain = (text) => text.replace(DECEPTIVE, (found) => `[U+${found.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`);

/** `order_id` as "Order id". */
export const titled = (name) => plain(name).replace(/[_-]+/g, " ").trim().replace(/^./u, (first) => first.toUpperCase()) || name;

export const when = (time) => (time ? new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : "");

export function dollars(amount) {
  const digits = amount > 0 && amount < 1 ? { maximumSignificantDigits: 2, roundingPriority: "morePrecision" } : {};
  return Number(amount).toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

export const costOf = ({ cost }) => (cost === null ? "cost unknown" : dollars(cost));

/** When it started, and for whom. */
export const origin = ({ created_at, caller }) => [when(created_at), caller && `from ${plain(caller)}`].filter(Boolean).join(" · ");

/** A heading with a badge. */
export const headed = (heading, state) =>
  html("div", { "data-state": state }, html("header", { class: "spread" }, heading, html("span", { class: "badge" }, state)));
