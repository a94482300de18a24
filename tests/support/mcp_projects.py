"""Specs that use the small MCP server."""

import json
import shlex
import shutil
import sys

from support import mcp_server

REMOTE = """\
deps:
  url: {type: url, env: SHOP_URL}
  token: {type: secret, env: SHOP_TOKEN}
toolsets:
  shop:
    mcp:
      url: "{{ deps.url }}/mcp"
      headers:
        Authorization: "Bearer {{ deps.token }}"
"""

STDIO = f"""\
deps:
  token: {{type: secret, env: SHOP_TOKEN}}
toolsets:
  shop:
    mcp:
      command: {json.dumps(sys.executable)}
      args: [shop.py]
      env:
        TOKEN: "{{{{ deps.token }}}}"
"""


def allow_the_shop(scratch):
    shutil.copy(mcp_server.__file__, scratch.root / "shop.py")
    command = f"TOKEN=* {shlex.quote(sys.executable)} shop.py *"
    scratch.write("agentc.toml", f"[policy]\ncommands = [{json.dumps(command)}]")


def lock(scratch, *options):
    result = scratch.agentc("lock", *options)
    assert result.exit_code == 0, result.output
