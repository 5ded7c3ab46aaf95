"""Gathers all the questions that files raise, and tries each answer to say what it leads to."""

from collections.abc import Callable
from dataclasses import replace

from data.choices import NONE, Choices
from data.errors import DataError
from data.history.dataset import Dataset
from data.questions import MOST_LISTED, Question, Questions
from data.words import count, words_for

Read = Callable[[Choices], Dataset]
MOST_QUESTIONS = 8
MOST_TRIED = 4_000_000  # rows, over all the answers to one question


def gathered(read: Read, choices: Choices, first: Question, rows: int) -> Questions:
    """Each later question is the one that follows from the likeliest answers to those before it."""
    questions: list[Question] = []
    question: Question | Dataset | DataError = first
    while isinstance(question, Question) and len(questions) < MOST_QUESTIONS:
        if rows * len(question.answers[:MOST_LISTED]) <= MOST_TRIED and question.choice != "encoding":
            _add_outcomes(read, choices, question)
        questions.append(question)
        choices = question.answers[0].applied_to(choices)
        question = _attempt(read, choices)
    return Questions(list({each.text: each for each in questions}.values()))


def _attempt(read: Read, choices: Choices) -> Dataset | DataError:
    try:
        return read(choices)
    except DataError as error:
        return error


def _outcome(read: Read, choices: Choices) -> list[str] | DataError:
    """What the files come to if any further question gets its likeliest answer, or why they cannot be read so."""
    for _ in range(MOST_QUESTIONS):
        result = _attempt(read, choices)
        if not isinstance(result, Question):
            break
        choices = result.answers[0].applied_to(choices)
    if not isinstance(result, Dataset):
        return result
    said, lines = words_for(result.kind), result.interactions
    spend = f"spend {lines['spend'].sum() + result.guest_lines['spend'].sum():,.0f}" if "spend" in lines else "no spend"
    return [
        count(len(result.users), said.user),
        count(int(result.sold.sum()), said.item),
        count(len(result.pairs), "rating" if result.kind == "ratings" else "pair"),
        spend,
        " to ".join(result.dates or ["no dates"]),
    ]


def _add_outcomes(read: Read, choices: Choices, question: Question) -> None:
    """Only what differs between the answers is told. An answer that leads nowhere is not offered, unless it is no."""
    outcomes = [_outcome(read, answer.applied_to(choices)) for answer in question.answers[:MOST_LISTED]]
    if not (possible := [each for each in outcomes if isinstance(each, list)]):
        if len(outcomes) == len(question.answers) and not isinstance(outcomes[0], Question):
            doubt = question.text[: question.text.rfind(". ") + 1]  # without the question itself
            raise DataError(f"{doubt} {outcomes[0]}".strip())
        return
    differing = [len(set(part)) > 1 for part in zip(*possible, strict=True)]
    differing = differing if any(differing) else [True] * len(differing)
    answers = []
    for answer, outcome in zip(question.answers, outcomes, strict=False):
        if isinstance(outcome, list):
            told = [part for part, differs in zip(outcome, differing, strict=True) if differs]
            answers.append(replace(answer, outcome=", ".join(told)))
        elif answer.value in (NONE, False):
            answers.append(replace(answer, outcome="the files cannot be read"))
    question.answers = [*answers, *question.answers[MOST_LISTED:]]
