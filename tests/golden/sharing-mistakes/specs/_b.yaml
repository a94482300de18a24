imports: [_a.yaml]
