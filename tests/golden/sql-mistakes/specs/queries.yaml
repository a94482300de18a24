model: openai-chat:stub
deps:
  shop_db: {type: secret, env: SHOP_DB}
databases:
  shop: {dialect: postgres, schema: _db/shop.sql, url: "{{ deps.shop_db }}"}
tools:
  q1:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT 'é' AS e, i.dai FROM invoice i
  q2:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT invoice.day FROM invoice i
  q3:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT * FROM invoice, refund
  q4:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day FROM invoice; SELECT 1
  q5:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day, FROM invoice
  q6:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day FROM {{ args.word }}
  q7:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day FROM invoice ORDER BY {{ args.word }}
  q8:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day FROM invoice WHERE note LIKE '%{{ args.word }}%'
  q9:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day FROM invoice {% if args.word %} WHERE true {% endif %}
  q10:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day FROM invoice WHERE id = {{ args.ids }}
  q11:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day FROM invoice WHERE note IN {{ args.word }}
  q12:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day FROM invoice WHERE note = {{ args.wrd }}
  q13:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day FROM invoice WHERE status = 'payed'
  q14:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: WITH gone AS (DELETE FROM refund RETURNING id) SELECT id FROM gone
  q15:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: DROP TABLE refund
  q16:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT sum(total) AS owed FROM invoice
    returns: decimal
  q17:
    description: Ask.
    params: {word: string, ids: list of integer}
    sql: SELECT day, total FROM invoice
    returns: {day: integer, totl: decimal}
