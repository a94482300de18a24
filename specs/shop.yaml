# agentc run shop "Where is my lamp?" --deps '{"customer_id": 1}'
# It needs its database: cat specs/_db/shop.sql examples/shop_rows.sql | sqlite3 shop.sqlite
description: Answers a customer's questions from the shop's database.
model: ollama:qwen3

deps:
  customer_id: integer
  shop_db: {type: string, env: SHOP_DB, default: shop.sqlite}

databases:
  shop:
    dialect: sqlite
    schema: _db/shop.sql
    url: "{{ deps.shop_db }}"

instructions: |
  You help a customer of a small furniture shop. Look things up with your tools, and never guess.
  Answer in a sentence or two.

# `agentc build` checks each query against the schema. What stands in double braces is only ever a value.
tools:
  my_purchases:
    description: List what this customer has bought. A purchase without shipped_on has not been sent yet.
    sql: |
      SELECT purchase_id, product.name AS product, quantity, ordered_on, shipped_on
      FROM purchase JOIN product USING (product_id)
      WHERE customer_id = {{ deps.customer_id }}
      ORDER BY ordered_on DESC
  set_email:
    description: Change this customer's email address.
    params: {address: email}
    approval: true                # a person has to agree first
    sql:
      writes: true
      query: UPDATE customer SET email = {{ args.address }} WHERE customer_id = {{ deps.customer_id }}

# For any other question the model writes the query. It can read only these tables, and change nothing.
toolsets:
  catalogue:
    sql: {tables: [product]}

# `agentc test` runs these with no model and no database.
tests:
  a purchase is looked up:
    prompt: Where is my lamp?
    deps: {customer_id: 1}
    tools:
      my_purchases:
        - {purchase_id: 103, product: Desk lamp, quantity: 2, ordered_on: 2026-03-02, shipped_on: 2026-03-04}
    script:
      - {call: my_purchases}
      - output: Your lamps were sent on 4 March.
    expect:
      - calls.my_purchases[0].result[0].product == "Desk lamp"

  an address stays as it is unless a person agrees:
    prompt: My new address is ada@example.org.
    deps: {customer_id: 1}
    approve: false
    tools:
      set_email: 1
    script:
      - {call: set_email, args: {address: ada@example.org}}
      - output: I could not change it.
    expect:
      - calls.set_email | length == 0
