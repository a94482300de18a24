"""What a file's check can reach beyond the file."""

from dataclasses import dataclass

from agentc_compiler.load.files import Files
from agentc_compiler.load.project import Project


@dataclass(frozen=True)
class Surroundings:
    project: Project
    files: Files
