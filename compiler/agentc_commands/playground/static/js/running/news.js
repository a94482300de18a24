// Follows the runs that the server keeps. Every tab is told the same, and a reloaded one is told it all again.

import { call } from "../api.js";

const MILLISECONDS_TO_RETRY = 1000;

/** `told` gets every run with its new events, whose `time` is by this page's clock. `lost` is told of a silence. */
export async function followRuns(told, lost) {
  for (let after = 0; ; ) {
    const news = await call("POST", "news", { after }).catch(() => null);
    after = news?.latest ?? 0;
    if (news) {
      const ahead = Date.now() - news.now * 1000;
      for (const event of news.runs.flatMap((run) => run.events)) event.time = event.time * 1000 + ahead;
      told(news.runs);
    } else {
      lost();
      await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_TO_RETRY));
    }
  }
}
