input: {words: list of string, size: [small, large]}
steps:
  - {id: early, value: "{{ steps.late }}"}
  - {id: late, value: "{{ early }} {{ steps.erly }} {{ previous.late }} {{ error.message }} {{ loop.index }}"}
  - for_each: input.words
    steps: [{id: word, value: "{{ item }}"}, {return: "{{ item }}"}]
  - value: "{{ steps.word }}"
  - if: input.size == "small"
    then: [{id: label, value: S}]
    else: [{value: "{{ steps.label }}"}]
  - value: "{{ steps.label | upper }}"
  - parallel:
      - {id: left, value: "{{ steps.right }}"}
      - {id: right, value: R}
  - repeat: 2
    until: run.usage.requests > 3
    steps: [{id: again, value: "{{ steps.again }}"}]
  - {id: early, value: again}
  - return: Done.
  - return: Never.
