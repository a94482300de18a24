deps:
  stock_db: {type: string, env: STOCK_DB}
  shop_url: {type: url, env: SHOP_URL}
  password: {type: secret, env: SHOP_PASSWORD}
databases:
  stock: {dialect: sqlite, schema: _db/stock.sql, url: "{{ deps.stock_db }}"}
tools:
  rules:
    description: Find the rules.
    search: {files: _rules}
  count:
    description: Count an item.
    params: {item: string}
    sql: SELECT amount FROM stock WHERE item = {{ args.item }}
  echo:
    description: Repeat a word.
    params: {word: string}
    command: {run: [echo, "{{ args.word }}"]}
  double:
    description: Double a number.
    params: {number: integer}
    value: "{{ args.number * 2 }}"
  with_password:
    description: Ask the shop.
    http:
      url: "{{ deps.shop_url }}/basic"
      auth: {basic: {user: desk, password: "{{ deps.password }}"}}
  with_token:
    description: Ask the shop.
    http:
      url: "{{ deps.shop_url }}/bearer"
      auth:
        oauth2: {token_url: "{{ deps.shop_url }}/token", client_id: desk, client_secret: "{{ deps.password }}"}
toolsets:
  shelves:
    sql: {tables: [stock]}
output: {answer: string, sources: list of citation}
model: openai-chat:stub
