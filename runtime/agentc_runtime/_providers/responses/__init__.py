"""The Responses protocol, as OpenAI and compatible servers such as llama.cpp speak it."""
