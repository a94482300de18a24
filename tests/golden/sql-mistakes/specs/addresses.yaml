model: openai-chat:stub
databases:
  chosen: {dialect: postgres, schema: _db/shop.sql, url: "{{ args.url }}"}
  open: {dialect: postgres, schema: _db/shop.sql, url: "postgresql://me:hunter2@localhost/shop"}
tools:
  a: {description: Ask., params: {url: string}, sql: {database: chosen, query: SELECT 1 AS one}}
  b: {description: Ask., sql: {database: open, query: SELECT 1 AS one}}
  c: {description: Ask., sql: SELECT 1 AS one}
