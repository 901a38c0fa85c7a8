"""Doubts about a file that would change a result, and that only the user can settle."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from covdash.errors import AmbiguousInput

MAX_LISTED_QUESTIONS = 20


@dataclass(frozen=True)
class Answer:
    label: str
    arguments: tuple[str, ...]
    """The command-line option that gives this answer, and its value."""
    changes: Mapping[str, Any]
    """The argument of `Choices.extend` that gives this answer."""


@dataclass(frozen=True)
class Question:
    column: str
    message: str
    answers: tuple[Answer, ...]
    """The first is the cautious answer. A plan with open questions assumes it."""


class OpenQuestions(AmbiguousInput):
    """Every open question about a file. The inherited attributes describe the first one."""

    def __init__(self, questions: Sequence[Question]) -> None:
        first = questions[0]
        lines = [format_question(question) for question in questions[:MAX_LISTED_QUESTIONS]]
        if len(questions) > MAX_LISTED_QUESTIONS:
            lines.append(f"{len(questions) - MAX_LISTED_QUESTIONS:,} more questions follow these.")
        answer = first.answers[0]
        super().__init__(
            "\n".join(lines), first.column, next(iter(answer.changes)), {first.column: answer.label}
        )
        self.questions = tuple(questions)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), (self.questions,)


def format_question(question: Question) -> str:
    options = (f"\n  {shlex.join(answer.arguments)}: {answer.label}" for answer in question.answers)
    return question.message + "".join(options)


def make_inclusion_question(column: str, message: str, keep_label: str) -> Question:
    return Question(
        column,
        message,
        (
            Answer("Exclude it", ("--exclude", column), {"exclude": (column,)}),
            Answer(keep_label, ("--include", column), {"include": (column,)}),
        ),
    )
