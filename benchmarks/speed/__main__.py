"""`make bench`: agentc beside its peers and a bare loop. docs/speed.md has the method and the figures.

python -m benchmarks.speed FOLDER ROUNDS, where FOLDER has the environments `agentc` and `peers`.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.speed import builds, report

HERE = Path(__file__).parent


def medians(samples):
    return {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}


def measure(folder, rounds, url):
    ours, theirs, project = folder / "agentc/bin", folder / "peers/bin", folder / "project"
    shutil.copytree(HERE / "project", project, dirs_exist_ok=True)
    # Nothing else is passed on, so no key, proxy or tracing setting of this shell takes part.
    environment = {
        "OPENAI_BASE_URL": url,
        "OPENAI_API_KEY": "unused",
        "PYTHONPATH": os.pathsep.join(map(str, [HERE.parents[1], project])),
        "PATH": os.defpath,
    }
    subprocess.run([ours / "agentc", "build", "--no-typecheck"], cwd=project, env=environment, check=True)

    def figures(programs, module, *arguments):
        command = [programs / "python", "-m", f"benchmarks.speed.{module}", *arguments]
        return json.loads(subprocess.check_output(command, cwd=project, env=environment))

    runs, scaling, built = {name: [] for name in report.NAMES}, [], []
    for number in range(1, rounds + 1):
        print(f"Round {number} of {rounds}", file=sys.stderr)
        for name in report.NAMES:
            runs[name].append(figures(theirs if name in report.PEERS else ours, "measure", name))
        if number % 3 == 1:
            scaling.append(figures(ours, "scaling"))
            built.append(builds.measure(ours, environment))
    return {name: medians(samples) for name, samples in runs.items()}, medians(scaling), medians(built)


def main(folder, rounds):
    with subprocess.Popen(
        [sys.executable, "-m", "benchmarks.speed.server"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            runs, scaling, built = measure(folder, rounds, server.stdout.readline().strip())
        finally:
            server.terminate()
    (folder / "speed.svg").write_text(report.chart(runs))
    print(report.tables(runs, scaling, built))
    print(f"The chart is {folder / 'speed.svg'}.", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
