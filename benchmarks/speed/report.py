"""Figures as Markdown tables, and as a chart."""

NAMES = {
    "agentc": "agentc",
    "bare": "Bare loop",
    "pydantic_ai": "PydanticAI",
    "openai_agents": "OpenAI Agents",
    "langgraph": "LangGraph",
}
PEERS = ("pydantic_ai", "openai_agents", "langgraph")
MEASURES = {
    "alone": "CPU per run, one at a time (ms)",
    "together": "CPU per run, 200 at once (ms)",
    "in_process": "CPU per run, in-process model (ms)",
    "start": "CPU from start to first result (ms)",
    "memory": "Peak memory at first result (MB)",
}
BUILDS = {
    "generator": "datamodel-code-generator alone, 500 schemas",
    "full": "Full build, 500 specs",
    "fifty": "Full build, 50 specs",
    "unchanged": "Rebuild of 500, no change",
    "one_change": "Rebuild of 500, one change",
}


def ratios(runs, scaling, builds):
    ours = runs["agentc"]
    best = {measure: min(runs[peer][measure] for peer in PEERS if measure in runs[peer]) for measure in MEASURES}
    return {
        "Best peer / agentc, one at a time": best["alone"] / ours["alone"],
        "Best peer / agentc, 200 at once": best["together"] / ours["together"],
        "PydanticAI / agentc, in-process model": best["in_process"] / ours["in_process"],
        "Best peer / agentc, start to first result": best["start"] / ours["start"],
        "agentc / best peer, memory": ours["memory"] / best["memory"],
        "agentc / bare loop, one at a time": ours["alone"] / runs["bare"]["alone"],
        "agentc / bare loop, 200 at once": ours["together"] / runs["bare"]["together"],
        "500 turns / 50, in-process model": scaling["turns"],
        "A stream of 10,000 pieces / 1,000": scaling["stream"],
        "500 runs at once / 50": scaling["at_once"],
        "Full build / the generator alone": builds["full"] / builds["generator"],
        "Full build of 500 / 50": builds["full"] / builds["fifty"],
        "Full build / rebuild, no change": builds["full"] / builds["unchanged"],
        "Full build / rebuild, one change": builds["full"] / builds["one_change"],
    }


def tables(runs, scaling, builds):
    by_contender = [[title, *(shown(runs[name].get(key)) for name in NAMES)] for key, title in MEASURES.items()]
    by_ratio = [[title, shown(value)] for title, value in ratios(runs, scaling, builds).items()]
    return "\n\n".join(
        [
            table(["", *NAMES.values()], by_contender),
            table(["Command", "CPU (s)"], [[title, shown(builds[key])] for key, title in BUILDS.items()]),
            table(["Ratio", "Measured"], by_ratio),
        ]
    )


def table(head, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def shown(value):
    return "" if value is None else f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def chart(runs):
    shapes = []
    for index, measure in enumerate(("alone", "together", "start", "memory")):
        left, top = 20 + index % 2 * 420, 30 + index // 2 * 170
        longest = max(figures[measure] for figures in runs.values())
        shapes.append(f'<text x="{left}" y="{top}" font-weight="bold">{MEASURES[measure]}</text>')
        for row, (name, label) in enumerate(NAMES.items()):
            y, value = top + 14 + row * 25, runs[name][measure]
            width, colour = 230 * value / longest, "#4353d8" if name == "agentc" else "#b4b9c6"
            shapes += [
                f'<text x="{left}" y="{y + 14}">{label}</text>',
                f'<rect x="{left + 110}" y="{y}" width="{width:.0f}" height="18" rx="2" fill="{colour}"/>',
                f'<text x="{left + 116 + width:.0f}" y="{y + 14}">{shown(value)}</text>',
            ]
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 355" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="860" height="355" fill="#fff"/>', *shapes, "</svg>", ""])
