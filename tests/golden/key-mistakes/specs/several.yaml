model: opnai:gpt
instrutions: Hello {{ deps.nme }}
deps:
  name: string
retries: {tool: -1}
end_strategy: gracefull
tool_timeout: soon
