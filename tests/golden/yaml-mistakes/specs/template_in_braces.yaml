model: openai-chat:stub
output_checks:
  - {assert: output, message: Not {{ output }}}
