model: ollama:llama3.2
description: “Sorts tickets”
output: [“free”, “pro”]
