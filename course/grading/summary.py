"""What `course grade` says when it has finished."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from course.grading.pipeline import RunSummary
from course.grading.record.changes import Change
from course.grading.report.class_view import ClassView
from course.grading.results import format_points

_MOST_NAMED = 10


def describe(run: RunSummary, regrade_command: str) -> Iterator[str]:
    files = Counter(entry.status for entry in run.files)
    yield f"Files: {', '.join(f'{count} {status}' for status, count in files.most_common())}."
    again = f" Graded again: {run.regraded}." if run.regraded else ""
    yield f"New or changed submissions: {run.new}.{again}"
    views = run.published.assignments
    yield from map(_standing, views)
    if run.changes:
        yield "Marks that moved (also in changes.csv):"
        yield from _by_student(run.changes)
    for view in views:
        yield from _held_regrade(view)
        yield from _left_out(view)
    if any(view.held for view in views):
        yield f"To apply what is listed, run: {regrade_command}"


def _standing(view: ClassView) -> str:
    counts = Counter(row.status for row in view.rows)
    counts += {"to look at": len(view.needing_a_look), "missing": len(view.absent)}
    text = ", ".join(f"{count} {what}" for what, count in counts.items())
    if view.scores:
        text += f"; median {format_points(view.median)} of {format_points(view.max_score)}"
    return f"  {view.name}: {text}"


def _held_regrade(view: ClassView) -> Iterator[str]:
    if view.held:
        yield f"{view.name} was not regraded, since a mark would fall. These would move:"
        yield from _by_student((label, c) for label, changes in view.held.items() for c in changes)


def _left_out(view: ClassView) -> Iterator[str]:
    for reason, labels in view.not_exported.items():
        more = f" and {len(labels) - _MOST_NAMED} more" if len(labels) > _MOST_NAMED else ""
        named = ", ".join(labels[:_MOST_NAMED]) + more
        yield f"Not in the export of {view.name}, since {reason}: {named}."
    if view.not_exported:
        yield "  If they are students, give its Moodle worksheet or Canvas's gradebook as --roster."
    for lost in view.lost_files:
        yield f"{lost} is gone. Its mark stands, but it cannot be graded again."


def _by_student(changes: Iterable[tuple[str, Change]]) -> Iterator[str]:
    grouped = defaultdict(list)
    for label, change in changes:
        grouped[change.assignment, label, change.cause].append(change)
    for (assignment, label, cause), own in sorted(grouped.items()):
        yield f"  {label}, {assignment} ({cause}): {'; '.join(map(str, own))}"
