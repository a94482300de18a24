# Checks and tests the agents, and says what a pull request changes. It calls no model unless you turn on evals.
name: agentc

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  agents:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
        working-directory: __FOLDER__
    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out as a merge, whose first parent is the base.
          fetch-depth: 2
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "__PYTHON__"

      # Never install agentc by name: the package called agentc is an unrelated project.
      # If your Python tools import other packages, install those here too.
      - name: Install agentc
        id: install
        env:
          AGENTC_SOURCE: ${{ vars.AGENTC_SOURCE__OR_SOURCE__ }}
        run: |
          if [[ "$AGENTC_SOURCE" != *://* ]]; then
            echo "::error::Set the repository variable AGENTC_SOURCE to the address of agentc, as git+https://HOST/PATH@COMMIT. It is under Settings, Secrets and variables, Actions, Variables."
            exit 1
          fi
          python -m pip install "agentc-compiler @ $AGENTC_SOURCE"

      - name: Check
        run: agentc check --format github

      - name: Test
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: agentc test --format github

      - name: Compare with the base
        if: ${{ !cancelled() && steps.install.outcome == 'success' && github.event_name == 'pull_request' }}
        run: |
          agentc diff HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          agentc diff HEAD^1 --format github

      # Evals ask real models. To turn them on, add your provider's key as a secret, and set the repository variable
      # AGENTC_EVAL to the options of `agentc eval`, such as: --max-cost 2
      - name: Evaluate
        if: ${{ !cancelled() && steps.install.outcome == 'success' && vars.AGENTC_EVAL != '' && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          AGENTC_EVAL: ${{ vars.AGENTC_EVAL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
        run: |
          read -ra options <<< "$AGENTC_EVAL"
          agentc eval --format github "${options[@]}"
