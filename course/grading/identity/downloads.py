"""Tell which assignment an LMS download was made from, since its numbers hold only for that."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from course.grading.identity.authors import Author
from course.grading.identity.students import Account, Students


def downloads_in(authors: list[Author]) -> Iterator[list[Author]]:
    """Two that were unpacked into one folder show themselves by holding the same people twice."""
    folders: dict[str, dict[str, list[Author]]] = defaultdict(lambda: defaultdict(list))
    for author in authors:
        folders[author.origin.download][min(author.assignments)].append(author)
    for by_assignment in folders.values():
        main, *others = sorted(by_assignment.values(), key=len, reverse=True)
        people = {(author.origin.name, *author.ids) for author in main}
        again = [
            g for g in others if 2 * sum((a.origin.name, *a.ids) in people for a in g) > len(g)
        ]
        yield main + [author for group in others if group not in again for author in group]
        yield from again


def most_answered(download: list[Author]) -> set[str]:
    counts = Counter(name for author in download for name in author.answered)
    voters = sum(bool(author.answered) for author in download)
    return {name for name, count in counts.items() if 2 * count > voters}


def learn_accounts(authors: list[Author], intended: set[str]) -> None:
    """A download's numbers hold for the assignment that it was made from, and for no other."""
    for author in authors:
        student, origin = author.student, author.origin
        # Where a download has no one assignment, each number holds for its own notebooks.
        own = intended if len(intended) == 1 else intended & author.assignments
        author.strays = author.assignments - own
        for assignment in own if origin.lms == "moodle" else [""]:
            held = student.account(origin.lms, assignment)
            if held and held.number != origin.number:
                author.flags.append(
                    f"The LMS's number changed from {held.number} to {origin.number}."
                )
            elif held and (origin.doubt or not held.doubt):
                continue
            typed = "".join(author.ids[:1])
            new = Account(origin.lms, origin.number, assignment, origin.doubt, typed, author.key)
            student.accounts = [*(account for account in student.accounts if account != held), new]


def assignments_of(readable: list[Author], students: Students) -> set[str]:
    """What most of a download's notebooks answer. Known numbers speak against an assignment."""
    if len(readable) > 1 and (usual := most_answered(readable)):
        return usual
    # Too few agree to give anyone a new number.
    answered = {
        name for a in readable for name in a.answered if not a.is_renumbered(a.student, name)
    }
    numbers = {author.origin.number for author in readable}
    held = [account for student in students for account in student.accounts]
    earlier = {a.assignment for a in held} - {a.assignment for a in held if a.number in numbers}
    return answered - earlier or answered
