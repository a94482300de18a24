model: ollama:desk
system_prompt: You are the front desk.
instructions: Greet {{ deps.traveller }}.
deps:
  traveller: string
  gold: {type: boolean, default: false}
  api: {type: url, default: "http://127.0.0.1:9"}
  token: optional secret
output: {greeting: string}
limits: {requests: 6}
handoffs:
  seats:
  lounge:
    description: For rest and food.
    when: deps.gold
    deps: {floor: 2}
tests:
  moves a seat:
    deps: {traveller: Ada}
    prompt: A window, please.
    approve: true
    tools: {move: done}
    script:
      - call: transfer_to_seats
      - call: move
        args: {seat: 3A}
      - output: {kind: Moved, value: {seat: 3A}}
    expect:
      - output is Moved and output.seat == '3A'
      - calls.transfer_to_seats | length == 1
      - calls.move[0].args.seat == '3A'
  keeps others out of the lounge:
    deps: {traveller: Ada}
    prompt: Where is the lounge?
    script:
      - call: transfer_to_lounge
      - output: {greeting: Sorry.}
    expect:
      - calls.transfer_to_lounge | length == 0
