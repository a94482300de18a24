model: openai-chat:stub
output:
  a: str
  b: string[]
  c: [string]
  d: string?
  e: string | integer
  f: List[int]
  g: dict
  h: Optional[str]
  i: list
  j: list of strng
  k: the customer's name
  l:
