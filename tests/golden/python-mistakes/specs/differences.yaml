model: ollama:llama3.2
tools:
  with_context: {description: A total., params: {id: string}, python: totals:with_context}
  generator: {description: A total., params: {id: string}, python: totals:generator}
  untyped: {description: A total., params: {id: string}, python: totals:untyped}
  needs_more: {description: A total., params: {id: string}, python: totals:needs_more}
  other_type: {description: A total., params: {id: string}, python: totals:other_type}
  slip: {description: A total., python: total:slip}
