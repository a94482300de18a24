"""Why PyYAML is used beside ruamel.yaml: the CPU time that each takes to read the events of a large document.

python benchmarks/yaml_parsers.py
"""

import time
from collections import deque

import yaml
from ruamel.yaml import YAML

OPERATION = "  /orders/{0}:\n    get:\n      operationId: get{0}\n      responses:\n        '200': {{title: Fine}}\n"
TEXT = "paths:\n" + "".join(map(OPERATION.format, range(2000)))
PARSERS = {
    "PyYAML with libyaml": lambda: yaml.parse(TEXT, yaml.CBaseLoader),
    "PyYAML without it": lambda: yaml.parse(TEXT, yaml.BaseLoader),
    "ruamel.yaml": lambda: YAML(typ="safe", pure=True).parse(TEXT),
}


def seconds(parse) -> float:
    start = time.process_time()
    deque(parse(), maxlen=0)
    return time.process_time() - start


if __name__ == "__main__":
    times = {name: min(seconds(parse) for _ in range(3)) for name, parse in PARSERS.items()}
    for name, taken in times.items():
        print(f"{name:20} {taken:.3f} s  {taken / min(times.values()):4.0f}x  for {len(TEXT):,} bytes")
