model: ollama:qwen3
deps:
  shop: string
x-lookup: &lookup
  description: Count the stock of an item.
  params: {item: string}
  returns: integer
tools:
  plain: {<<: *lookup, python: "tools:plain"}
  asynchronous: {<<: *lookup, python: "tools:asynchronous"}
  with_context: {<<: *lookup, python: "tools:with_context", context: true}
  wrong_name: {<<: *lookup, python: "tools:wrong_name"}
  wrong_type: {<<: *lookup, python: "tools:wrong_type"}
  wrong_result: {<<: *lookup, python: "tools:wrong_result"}
  wrong_async_result: {<<: *lookup, python: "tools:wrong_async_result"}
  extra_parameter: {<<: *lookup, python: "tools:extra_parameter"}
  missing_context: {<<: *lookup, python: "tools:missing_context", context: true}
  wrong_deps: {<<: *lookup, python: "tools:wrong_deps", context: true}
