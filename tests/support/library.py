"""The compiler as a library, for what the command line does not show."""

from agentc_commands.evals.columns import columns_of
from agentc_compiler.analysis import Analysis, NotRenamed
from agentc_compiler.build import Project, build, compile_project
from agentc_compiler.diagnostics import Mistake, Report

__all__ = ["Analysis", "Mistake", "NotRenamed", "Project", "Report", "build", "columns_of", "compile_project"]
