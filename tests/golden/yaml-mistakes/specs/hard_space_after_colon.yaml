model: openai-chat:stub
description: Helps.
retries: 1
