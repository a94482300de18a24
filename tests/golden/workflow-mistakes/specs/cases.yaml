input: {size: optional Size, name: string, sure: boolean}
types:
  Size: [small, large]
steps:
  - match: input.size
    cases: {small: [], large: []}
  - match: input.name
    cases: {Ada: []}
  - match: input.sure
    cases: {true: [], false: []}
    else: [{fail: Never.}]
  - match: input.size
    cases: {smal: [], default: []}
  - if: input.sure
    then: [{return: Sure.}]
