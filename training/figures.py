"""How right the answers to labelled cases are. Every set counts alike, whatever its size."""
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from corpus import Case

SURE = 0.8
CALIBRATION_BINS = 5
MEASURES = ("first", "in three", "caught", "sure", "quiet", "workload", "right when sure")


@dataclass(frozen=True)
class Answer:
    case: Case
    verdict: str
    ranked: list[str]
    probability: float  # of the first

    @staticmethod
    def of(case: Case, posterior: dict[str, Any]) -> "Answer":
        causes = posterior["causes"]
        ranked = sorted(causes, key=lambda name: (-causes[name], name in case.origins))
        verdict = max(
            ("none", "fault", "workload", "unexplained"), key=lambda word: float(posterior[word])
        )
        return Answer(case, verdict, ranked, causes[ranked[0]])

    @property
    def is_right(self) -> bool:
        return self.ranked[0] in self.case.origins

    def marks(self) -> dict[str, bool]:
        """A doubtful case counts only if something is surely blamed."""
        origins, blames = set(self.case.origins), self.verdict == "fault"
        is_sure = blames and self.probability >= SURE
        marks = {"right when sure": self.is_right} if is_sure else {}
        if self.case.is_doubtful:
            return marks
        if origins:
            first = set(self.ranked[: len(origins)]) == origins
            return marks | {
                "first": first,
                "in three": origins <= set(self.ranked[:3]),
                "caught": blames,
                "sure": first and is_sure,
            }
        if self.case.label == "workload":
            return marks | {"workload": self.verdict == "workload"}
        if self.case.label == "unmeasured":
            return marks
        return marks | {"quiet": self.verdict == "none"}


def by_set(answers: list[Answer]) -> dict[str, list[Answer]]:
    sets = defaultdict(list)
    for answer in answers:
        sets[answer.case.set].append(answer)
    return sets


def marks_of(answers: list[Answer], measure: str) -> list[bool]:
    return [marks[measure] for marks in map(Answer.marks, answers) if measure in marks]


def mean_over_sets(sets: list[list[Answer]], measure: str) -> float:
    found = [(marks, len(answers)) for answers in sets if (marks := marks_of(answers, measure))]
    if measure == "right when sure" and found:
        return sum(sum(marks) / size for marks, size in found) / sum(
            len(marks) / size for marks, size in found
        )
    return fmean(fmean(marks) for marks, _ in found) if found else float("nan")


def calibration(sets: list[list[Answer]]) -> float:
    """1 less the mean distance between a blame's probability and how often it is right."""
    errors, total = [0.0] * CALIBRATION_BINS, 0.0
    for answers in sets:
        for answer in (answer for answer in answers if answer.verdict == "fault"):
            place = min(int(CALIBRATION_BINS * answer.probability), CALIBRATION_BINS - 1)
            errors[place] += (answer.probability - answer.is_right) / len(answers)
            total += 1 / len(answers)
    return 1 - sum(abs(error) for error in errors) / total


def figures_print(title: str, answers: list[Answer]) -> None:
    sets = by_set(answers)
    rows = [[title, *MEASURES], ["---"] + ["--:"] * len(MEASURES)]
    for name, some in sets.items():
        tallies = (marks_of(some, measure) for measure in MEASURES)
        rows.append([name, *(f"{sum(marks)}/{len(marks)}" if marks else "-" for marks in tallies)])
    rows.append(
        ["mean", *(f"{mean_over_sets(list(sets.values()), measure):.3f}" for measure in MEASURES)]
    )
    widths = [max(map(len, column)) for column in zip(*rows)]
    for name, *cells in rows:
        print("|", " | ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]), "|")
    print(f"\nCalibration: {calibration(list(sets.values())):.3f}\n")
