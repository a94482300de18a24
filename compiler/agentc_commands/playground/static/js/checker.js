// Asks the compiler about the project, and knows whether its last answer still holds.

import { call, unhurried } from "./api.js";
import { isRefusal } from "./open_file.js";

const SEE_ALERT = "The line at the top of the page says why.";

const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class Checker {
  /** The last `question`, and the `reply` to it or its `failure`. */
  #last = {};
  #question;
  #onAnswer;
  #askSoon = unhurried(() => this.#ask(), 250);

  /** `question` gives the `drafts`, the `agent` and the `revision` of now. A revision of null means that the server is gone. */
  constructor(question, onAnswer) {
    this.#question = question;
    this.#onAnswer = onAnswer;
  }

  /** Asks again if need be. Gives what is known meanwhile. */
  check() {
    const question = this.#question();
    if (question.revision === null) this.#last = { question, failure: SEE_ALERT };
    const { reply, failure } = this.#last;
    const isAnswered = isSame(question, this.#last.question);
    if (!isAnswered) this.#askSoon();
    return { diagnostics: [], ...reply, fresh: isAnswered && !failure, failure: isAnswered ? failure : undefined };
  }

  async #ask() {
    const question = this.#question();
    if (isSame(question, this.#last.question)) return;
    try {
      this.#last = { question, reply: { ...(await call("POST", "analysis", question)), agent: question.agent } };
    } catch (error) {
      this.#last = isRefusal(error) ? { question, failure: error.message } : {};
    }
    this.#onAnswer();
  }
}
