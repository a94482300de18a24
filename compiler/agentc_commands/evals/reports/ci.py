"""An eval's result as JUnit XML, and as annotations for GitHub Actions."""

from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from agentc_commands.evals.reports import wording
from agentc_commands.evals.reports.summary import Summary
from agentc_commands.evals.reports.terminal import as_text
from agentc_commands.evals.results import Variant
from agentc_compiler.diagnostics.escapes import visible
from agentc_compiler.diagnostics.render import annotation
from agentc_compiler.diagnostics.source import SourceFile


def as_junit(summaries: Sequence[Summary]) -> bytes:
    """A suite for each eval, and a case for each variant, which fails if it misses a requirement."""

    def counts(variants: Sequence[Variant]) -> dict[str, str]:
        return {"tests": str(len(variants)), "failures": str(sum(not each.passed for each in variants)), "errors": "0"}

    everything = [variant for summary in summaries for variant in summary.result.variants]
    root = ElementTree.Element("testsuites", counts(everything), name="agentc")
    for summary in summaries:
        result, text = summary.result, as_text(summary)
        suite = ElementTree.SubElement(root, "testsuite", counts(result.variants), name=visible(wording.title(summary)))
        for variant in result.variants:
            names = {"classname": visible(result.agent), "name": visible(f"{result.name} ({variant.name})")}
            case = ElementTree.SubElement(
                suite, "testcase", names, file=visible(result.spec_file), line=str(result.spec_line)
            )
            if not variant.passed:
                ElementTree.SubElement(case, "failure", message=visible(" ".join(_unmet(variant)))).text = text
            ElementTree.SubElement(case, "system-out").text = text
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"


def as_annotations(summary: Summary, folder: str = "") -> str:
    """`folder` leads from the top of the repository to the project."""
    result, title = summary.result, wording.title(summary)
    span = SourceFile(result.spec_file, "\n" * result.spec_line).line_span(result.spec_line)
    lines = [annotation("notice", span, title, as_text(summary).rstrip(), folder)]
    for each in summary.variants:
        if each.variant.errors:
            lines.append(annotation("warning", span, title, wording.errors(each), folder))
        for sentence in _unmet(each.variant):
            lines.append(annotation("error", span, title, "\n".join([sentence, *wording.judges(summary)]), folder))
    return "".join(lines)


def _unmet(variant: Variant) -> Iterator[str]:
    return (wording.requirement(variant.name, required) for required in variant.requirements if not required.is_met)
