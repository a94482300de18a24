model: openai-chat:stub
deps:
  shop_db: {type: secret, env: SHOP_DB}
databases:
  shop: {dialect: postgres, schema: _db/shop.sql, url: "{{ deps.shop_db }}"}
tools:
  invoices:
    description: List some invoices.
    params: {ids: list of integer, since: date}
    sql:
      max_rows: 20
      query: |
        SELECT i.id, status, r.amount AS refunded -- not {{ args.nothing }}
        FROM invoice i LEFT JOIN refund r ON r.invoice_id = i.id
        WHERE i.id IN ({{ args.ids }}) AND day >= {{ args.since }}
  owed:
    description: Add up what is owed.
    returns: optional decimal
    sql: SELECT sum(total) FROM invoice WHERE status = 'open'
  pay:
    description: Mark an invoice as paid.
    params: {id: integer}
    sql:
      writes: true
      query: UPDATE invoice SET status = 'paid' WHERE id = {{ args.id }}
