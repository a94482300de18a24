"""The CPU seconds of whole commands that build many specs, without mypy."""

import resource
import subprocess
import tempfile
from pathlib import Path

from benchmarks.speed.many_specs import write_project


def cpu(command, folder, environment):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return spent() - before


def output(folder):
    return {file.relative_to(folder): file.read_bytes() for file in (folder / "generated").rglob("*.py")}


def measure(programs, environment):
    build = [programs / "agentc", "build", "--no-typecheck"]
    generator = [programs / "python", "-m", "benchmarks.speed.generator_alone"]
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name, "small"), Path(name, "large")
        write_project(small, 50)
        write_project(large, 500)
        edited = large / "specs/agent_7.yaml"
        original = edited.read_text()
        figures = {"generator": cpu(generator, large, environment), "full": cpu(build, large, environment)}
        figures["fifty"] = cpu(build, small, environment)
        whole, unchanged, changed = output(large), [], []
        for text in [original.replace("Order\n", "Item\n"), original] * 2:
            unchanged.append(cpu(build, large, environment))
            edited.write_text(text)
            changed.append(cpu(build, large, environment))
            assert (output(large) == whole) == (text == original)
    return figures | {"unchanged": sum(unchanged) / len(unchanged), "one_change": sum(changed) / len(changed)}
