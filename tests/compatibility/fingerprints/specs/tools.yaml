model: ollama:llama3.2
deps: {base: url, token: secret, tier: string}
types:
  Item: {fields: {sku: string, count: {type: integer, default: 1, description: How many.}}}
tools:
  python_plain: {description: T., approval: true, python: "shop:act"}
  python_context: {description: T., approval: true, python: "shop.deep:act", context: true, params: {id: string}}
  python_renamed: {description: T., approval: true, python: "shop:act", params: {from: date, schema: string}}
  python_nested: {description: T., approval: true, python: "shop:act", params: {items: list of Item}, returns: Item}
  python_noted: {description: T., approval: true, python: "shop:act", params: {title: string, description: string}}
  python_schema:
    description: T.
    approval: true
    python: shop:act
    params_schema: {type: object, title: A, properties: {b: {type: integer, examples: [1]}, a: {enum: [x, y]}}, required: [b, a]}
  python_options:
    description: T.
    approval: args.n > 3
    python: shop:act
    params: {n: integer}
    checks: [{assert: args.n > 0, message: Too few.}]
    retries: 2
    timeout: 5s
    sequential: true
    when: deps.tier == 'gold'
    prepare: shop:prepare
    strict: false
    metadata: {a: 1}
    defer_loading: true
  external_plain: {description: T., external: true}
  external_typed: {description: T., external: true, params: {ask: string, größe: optional number}, returns: date}
  agent_prompt: {description: T., approval: true, agent: plain}
  agent_pausing: {description: T., agent: asker, deps: {tier: deps.tier, language: "'French'"}}
  http_plain: {description: T., approval: true, http: {url: "https://shop.example/a"}}
  http_empty: {description: T., approval: true, http: {url: "https://shop.example/a", method: POST, query: {}, json: {}}}
  http_query:
    description: T.
    approval: true
    params: {id: string, tags: list of string}
    http:
      url: "{{ deps.base }}/ä/{{ args.id }}"
      query: {tag: "{{ args.tags }}", page: 2, all: true, blank: ""}
      headers: {Authorization: "Bearer {{ deps.token }}", X-Tier: "{% if deps.tier %}a{% else %}b{% endif %}"}
      select: items[0].id
  http_repeated: {description: T., approval: true, http: {url: "https://shop.example/a", query: {tag: [a, b]}}}
  http_form: {description: T., approval: true, params: {id: string}, http: {url: "https://shop.example/a", method: PUT, form: {id: "{{ args.id }}", n: 1}}}
  http_json:
    description: T.
    approval: true
    params: {id: string}
    http:
      url: https://shop.example/a
      method: PATCH
      json: {id: "{{ args.id }}", none: null, zero: 0, flag: false, empty: [], nothing: {}, deep: [{a: 1.5}, [x, y]]}
  http_json_list: {description: T., approval: true, http: {url: "https://shop.example/a", method: POST, json: [a, 1]}}
  http_json_whole: {description: T., approval: true, params: {item: Item}, http: {url: "https://shop.example/a", method: DELETE, json: "{{ args.item }}"}}
toolsets:
  shop:
    openapi: _shop.yaml
    tools: &gated {ping: {approval: true}, find: {approval: true}, send: {approval: true}, post: {approval: true}, styled: {approval: true}}
  moved: {openapi: _shop.yaml, prefix: moved, base_url: "{{ deps.base }}", headers: {X-Key: "{{ deps.token }}"}, tools: *gated}
  bare: {mcp: {command: shop-server}, prefix: bare, tools: &act {act: {approval: true}}}
  local: {mcp: {command: shop-server, args: [--fast, ""], env: {TOKEN: "{{ deps.token }}", MODE: x}}, prefix: local, tools: *act}
  open: {mcp: {url: "https://shop.example/mcp"}, prefix: open, tools: *act}
  remote: {mcp: {url: "{{ deps.base }}/mcp", headers: {X-Key: "{{ deps.token }}"}}, prefix: remote, tools: *act}
