"""How passes are scheduled.

A job turns some columns of one batch into a summary that adds up over batches. Jobs are plain
functions with their arguments bound, so an engine can send them to its workers. A plan is a
generator: it asks for jobs, is sent their sums over the whole source, and decides what to ask next.
"""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

from pdsplit._utils.arrays import Values, slices
from pdsplit.counting.design import Batch
from pdsplit.counting.rows import Rows
from pdsplit.reading.cells import UnreadableError

Found = TypeVar("Found")
Job: TypeAlias = Callable[[list[Values], Rows], Any]


class Request(NamedTuple):
    """A job, and the columns to do it on."""

    names: Sequence[Hashable]
    job: Job


Plan: TypeAlias = Generator[list[Request], list[Any], Found]


class Task(NamedTuple):
    """A plan, and the columns that it is about."""

    names: Sequence[Hashable]
    plan: Plan[Any]


def ask(names: Sequence[Hashable], job: Job) -> Plan[Any]:
    """The plan of one pass."""
    (summary,) = yield [Request(names, job)]
    if isinstance(summary, Exception):
        raise summary
    return summary


def together(plans: Iterable[Plan[Found]]) -> Plan[list[Found]]:
    """Several plans in step, so that each pass serves them all."""
    running = dict(enumerate(plans))
    results: dict[int, Any] = dict.fromkeys(running)
    replies: dict[int, Any] = dict.fromkeys(running)
    while True:
        asked = {}
        for place, reply in replies.items():
            try:
                asked[place] = running[place].send(reply)
            except StopIteration as stop:
                results[place] = stop.value
        if not asked:
            return list(results.values())
        summaries = iter((yield list(chain(*asked.values()))))
        replies = {place: list(islice(summaries, len(own))) for place, own in asked.items()}


def follow(plan: Plan[Found], one_pass: Callable[[list[Request]], list[Any]]) -> Found:
    """Run a plan to its end."""
    summaries: Any = None
    while True:
        try:
            requests = plan.send(summaries)
        except StopIteration as stop:
            return stop.value
        summaries = one_pass(requests)


def answer(requests: list[Request], batch: Batch, rows: Rows) -> list[Any]:
    """Do each job on one batch. Unreadable cells are a finding about a column, not a failure."""
    summaries = []
    for names, job in requests:
        try:
            summaries.append(job(list(map(batch.__getitem__, names)), rows))
        except UnreadableError as error:
            summaries.append(error)
    return summaries


def add(total: Any, part: Any) -> Any:
    """Add two summaries, or two lists of them. An exception absorbs anything."""
    for summary in (total, part):
        if isinstance(summary, Exception):
            return summary
    if isinstance(total, list):
        return [add(*pair) for pair in zip(total, part, strict=True)]
    return total + part


def in_stacks(groups: Iterable[list[Hashable]], width: int) -> Iterator[list[Hashable]]:
    """Each group's names, at most `width` at a time."""
    return (names[part] for names in groups for part in slices(len(names), width))
