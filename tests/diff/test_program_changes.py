"""What a review says of programs, values and signing in."""

DEPS = "deps: {key: {type: secret, env: KEY}}\n"


def tool(keys):
    return f"{DEPS}tools: {{t: {{description: T., params: {{n: integer}}, {keys}}}}}"


def test_a_program_in_place_of_a_value(repo):
    repo.write("agentc.toml", '[policy]\ncommands = ["KEY=* report *"]')
    command = "command: {run: [report, '{{ args.n }}'], env: {KEY: '{{ deps.key }}'}}"
    said = repo.said(tool("value: 'Report {{ args.n }}'"), tool(command), "permission")
    assert "run the command" in said and "send the secret 'key' (from 'KEY') to the command" in said


def test_a_client_secret_goes_to_the_token_url_alone(repo):
    http = "http: {url: 'https://a.example', %s}"
    auth = "auth: {oauth2: {token_url: 'https://login.example/t', client_id: a, client_secret: '{{ deps.key }}'}}"
    said = repo.said(tool(http % ""), tool(http % auth), "permission")
    assert "sign in at 'https://login.example'" in said and "(from 'KEY') to 'https://login.example'" in said
    assert "(from 'KEY') to 'https://a.example'" not in said
