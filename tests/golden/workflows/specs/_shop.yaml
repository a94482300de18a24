deps:
  shop_url: url
tools:
  get_stock:
    description: Count the items of one product.
    params: {code: string}
    returns: {count: integer}
    http: {url: "{{ deps.shop_url }}/stock/{{ args.code }}"}
  send_mail:
    description: Send an email.
    params: {to: email, text: string}
    approval: true
    http: {method: POST, url: "{{ deps.shop_url }}/mail", json: {to: "{{ args.to }}", text: "{{ args.text }}"}}
