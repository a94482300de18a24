import createClient from "openapi-fetch";
import type { components, paths } from "./agents.js";

declare const process: { env: Record<string, string> };

const client = createClient<paths>({
  baseUrl: process.env.URL,
  headers: { Authorization: `Bearer ${process.env.TOKEN}` },
});

const { data: invoice } = await client.POST("/agents/invoice/run", {
  body: { input: { amount: "19.90" }, deps: { currency: "EUR" } },
});
if (invoice?.status !== "completed") throw new Error(JSON.stringify(invoice));
const price: string = invoice.output.price;

const { data: triage } = await client.POST("/agents/triage/run", {
  body: { prompt: 'say {"kind": "Passed", "value": {"team": "legal"}}' },
});
if (triage?.status !== "completed" || triage.output.kind !== "Passed") throw new Error(JSON.stringify(triage));
const team: "sales" | "legal" = triage.output.value.team;

const deps: components["schemas"]["RefundDeps"] = { customer: "Ann" };
const { data: refund } = await client.POST("/agents/refund/run", {
  body: { prompt: 'call pay {"amount": 5}', deps, history: triage.history },
});
if (refund?.status !== "paused") throw new Error(JSON.stringify(refund));
const path = { id: refund.id };
await client.POST("/agents/refund/runs/{id}/decisions", {
  params: { path },
  body: { decisions: { [refund.pending[0].tool_call_id]: "approve" } },
});
const { data: decided } = await client.GET("/agents/refund/runs/{id}", { params: { path, query: { wait: 30 } } });

console.log(JSON.stringify({ price, part: invoice.output.parts?.[0].price, team, refund: decided?.status }));
