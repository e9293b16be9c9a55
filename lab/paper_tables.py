"""Prints the paper's tables and figures for a recording, in Markdown."""
import statistics
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from lab.evaluation import (CONFIG, WITH_DEPLOY_ARC, WITH_FALSE_ARC, WITHOUT_ENVIRONMENT,
                            WITHOUT_EXPERT, Answers, Recording)
from lab.scenarios import DB_DISK, NO_FAULT, NODES, TABLE_2, TABLE_3, UNKNOWN_FAULT, Scenario


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"### {title}\n")
    for row in cells:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")
    print(flush=True)


def mean(values: Iterable[float | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{statistics.fmean(known):.2f}" if known else "-"


def score(answers: Answers, scenarios: Iterable[Scenario]) -> str:
    marks = [answer.is_right(scenario) for scenario in scenarios for answer in answers[scenario]]
    return f"{sum(marks)}/{len(marks)}"


def print_violations(recording: Recording) -> None:
    rows = []
    for number, window in enumerate(recording.windows(DB_DISK.name), 1):
        report = recording.ask(CONFIG, "correlations", "--all-pairs", "--incident", window,
                               "--baseline", recording.baseline)
        ranked = [each["name"] for each in report["series"]]
        ranks = [rank for rank, name in enumerate(ranked, 1) if name.startswith("db_disk_")]
        rows.append((str(number), f"{report['violated']} of {report['pairs']}",
                     ranked[0] if ranked else "-", str(min(ranks, default="-"))))
    print_table("Table 1: correlation violations alone, under a database disk hog",
                ("Run", "Pairs violated", "First series", "Best rank of the disk"),
                [*rows, ("paper", "122", "DB_OS_in", "not in the first 14")])


def print_sensors(answers: Answers) -> None:
    names = sorted(name for name in answers[NO_FAULT][0].sensors if "/environment" not in name)
    print_table("Figure 2: each sensor's mean confidence", ("Scenario", *names), (
        (scenario.name, *(mean(answer.sensors.get(name) for answer in runs) for name in names))
        for scenario, runs in answers.items()))


def print_beliefs(title: str, scenarios: list[Scenario], trained: Answers,
                  untrained: Answers) -> None:
    def cell(scenario: Scenario, node: str, paper: float | None) -> str:
        ours = mean(answer.beliefs.get(node) for answer in trained[scenario])
        return ours if paper is None else f"{ours} ({paper:g})"

    print_table(f"{title}: mean probability (the paper's)",
                ("Scenario", "Right", "Untrained", *NODES),
                ((scenario.name, score(trained, [scenario]), score(untrained, [scenario]),
                  *(cell(scenario, *column) for column in zip(NODES, scenario.paper)))
                 for scenario in scenarios))


def print_pruning(recording: Recording, store: Path) -> None:
    """`store` was trained without the false arc."""
    def row(name: str, config: str, learned: Path | None) -> Sequence[str]:
        reports = [recording.ask(config, "beliefs", *(["--store", str(learned)] if learned else []),
                                 "--given", f"db_io={confidence}")
                   for confidence in (0, 0.5, 1)]
        arcs = {arc["from"]: "pruned" if arc["pruned"] else f"{arc['learned']:.2f}"
                for arc in reports[0]["arcs"] if arc["to"] == "db_io"}
        beliefs = [{node["name"]: node["probability"] for node in each["nodes"]}
                   for each in reports]
        return (name, *(cell for part in ("db/disk", "db/network") for cell in (
            arcs.get(part, "-"), ", ".join(f"{each[part]:.3f}" for each in beliefs))))

    print_table("Figure 3: a false arc, and two parts' probabilities as db_io reads 0, 0.5 and 1",
                ("Network", "db/disk -> db_io", "db/disk", "db/network -> db_io", "db/network"),
                (row("false arc, untrained", WITH_FALSE_ARC, None),
                 row("false arc, trained", WITH_FALSE_ARC,
                     recording.train(WITH_FALSE_ARC, "false-arc")),
                 row("no false arc, trained", CONFIG, store)))


def print_summary(variants: dict[str, Answers]) -> None:
    def loudest(answers: Answers) -> str:
        return f"{max(a.beliefs[tier] for a in answers[NO_FAULT] for tier in a.tiers):.3f}"

    print_table("In all", ("Network", "Right", "Highest tier with no fault"),
                ((name, score(answers, answers), loudest(answers))
                 for name, answers in variants.items()))
    for name, answers in variants.items():
        for scenario, runs in answers.items():
            for number, answer in enumerate(runs, 1):
                if not answer.is_right(scenario):
                    print(f"- Wrong, {name}: {scenario.name}, run {number}: {answer.verdict}, "
                          f"led by {' and '.join(answer.leading_parts(2))}")


def print_deploys(recording: Recording, store: Path) -> None:
    rows = []
    for name, config in (("as configured", CONFIG), ("web/environment -> db", WITH_DEPLOY_ARC)):
        answers = recording.answers(config, UNKNOWN_FAULT, store)
        rows.append((name, score({UNKNOWN_FAULT: answers}, [UNKNOWN_FAULT]),
                     f"{sum(bool(answer.blamed) for answer in answers)}/{len(answers)}"))
    print_table("Table 4's runs with every sensor on",
                ("Network", "Blames db/cache", "Blames the deploy"), rows)


def print_generated(recording: Recording) -> None:
    rows = []
    for scenario in TABLE_2 + TABLE_3:
        answers = recording.answers(WITHOUT_EXPERT, scenario, None)
        right = sum(answer.has_right_tiers(scenario) for answer in answers)
        rows.append((scenario.name, f"{right}/{len(answers)}",
                     *(mean(answer.beliefs[node] for answer in answers)
                       for node in ("workload", "web", "db"))))
    print_table("With no expert and no training: the generated network",
                ("Scenario", "Right verdict and tiers", "workload", "web", "db"), rows)


def print_all(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        recording = Recording(folder, Path(work))
        print_violations(recording)
        store = recording.train(CONFIG, "trained")
        trained, untrained = recording.examine(CONFIG, store), recording.examine(CONFIG, None)
        print_sensors(trained)
        print_beliefs("Table 2, single faults", TABLE_2, trained, untrained)
        print_beliefs("Table 3, simultaneous faults", TABLE_3, trained, untrained)
        print_beliefs("Table 4, an unknown fault", [UNKNOWN_FAULT], trained, untrained)
        print_deploys(recording, store)
        print_pruning(recording, store)
        print_generated(recording)
        print_summary({
            "trained": trained,
            "trained, environment off": recording.examine(WITHOUT_ENVIRONMENT, store),
            "untrained": untrained,
            "untrained, environment off": recording.examine(WITHOUT_ENVIRONMENT, None),
        })
