steps: [{agent: second, prompt: Go.}]
