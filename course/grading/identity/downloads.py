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


def learn_accounts(download: list[Author], students: Students) -> None:
    """A download's numbers hold for the assignment that it was made from, and for no other."""
    intended = _assignments_of(download, students)
    for author in download:
        student, origin = author.student, author.origin
        # Where a download has no one assignment, each number holds for its own notebooks.
        own = intended if len(intended) == 1 else intended & author.assignments
        author.strays = author.assignments - own
        for assignment in own if origin.lms == "moodle" else [""]:
            held = student.account(origin.lms, assignment)
            if held and not held.doubt and (origin.doubt or held.number == origin.number):
                continue
            student.accounts = [account for account in student.accounts if account != held]
            student.accounts.append(Account(origin.lms, origin.number, assignment, origin.doubt))


def _assignments_of(download: list[Author], students: Students) -> set[str]:
    """What most of its notebooks answer. Other numbers for an assignment speak against it."""
    answered = set().union(*(author.answered for author in download))
    if not answered:
        return set().union(*(author.assignments for author in download))
    if len(download) == 1:  # one file is too little to give its author a new number
        return {
            name for name in answered if not download[0].is_renumbered(download[0].student, name)
        }
    if usual := most_answered(download):
        return usual
    numbers = {author.origin.number for author in download}
    held = [account for student in students for account in student.accounts]
    earlier = {a.assignment for a in held} - {a.assignment for a in held if a.number in numbers}
    return answered - earlier or answered
