steps: [{agent: first, prompt: Go.}]
