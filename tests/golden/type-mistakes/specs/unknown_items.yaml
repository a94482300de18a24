model: openai-chat:stub
deps: {ids: list of ORDERID}
instructions: "{{ 1 in deps.ids }}"
