steps:
  - id: tried
    tool: missing
    retries: 1
    timeout: 60
    on_error:
      - value: gone
  - if: prompt == "stop"
    then:
      - fail: Stopped.
  - return: "{{ steps.tried }}"
deps:
  shop_url: {type: url, env: SHOP_URL}
tools:
  missing:
    description: Ask for what is not there.
    returns: string
    http: {url: "{{ deps.shop_url }}/missing"}
