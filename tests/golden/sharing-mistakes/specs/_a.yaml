imports: [_b.yaml]
