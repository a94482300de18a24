model: openai-chat:stub
instructions: !include tone.md
