"""List the files of a folder or an archive. Nothing is unpacked, so nothing can land outside."""

import functools
import io
import itertools
import os
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from course.errors import CourseError
from course.grading import limits
from course.grading.results import NotGraded

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    modified: float
    size: int
    open: Callable[[], io.BufferedIOBase]
    refusal: str = ""

    def read(self) -> bytes:
        if self.refusal:
            raise NotGraded(self.refusal)
        if self.size > limits.FILE_BYTES:
            raise NotGraded(
                f"The file is larger than {limits.FILE_BYTES // limits.MB} MB, which is the limit. "
                "Clear the notebook's outputs, save it and hand it in again."
            )
        try:
            with self.open() as stream:
                return stream.read(self.size)
        except _ZIP_ERRORS as error:
            cause = getattr(error, "strerror", None) or "it is damaged or has a password"
            raise NotGraded(f"The file could not be read: {cause}.") from None


def list_files(path: Path, results: Path, stack: ExitStack) -> list[File]:
    """Every file at `path`, but for the results folder. `stack` keeps an archive open."""
    if path.is_dir():
        listed = _in_folder(path, results.resolve())
    elif not path.is_file():
        raise CourseError(f"{path} does not exist. Give a notebook, a folder or a zip file.")
    elif path.suffix.casefold() == ".zip":
        try:
            listed = _in_archive(stack.enter_context(zipfile.ZipFile(path)))
        except _ZIP_ERRORS:
            raise CourseError(f"{path} is not a whole zip file. Download it again.") from None
    else:
        listed = iter([_on_disk(path.resolve(), Path(path.name))])
    files = _within_limits(listed, path)
    return _within_limits((inner for file in files for inner in _opened(file)), path)


def _within_limits(listed: Iterator[File], path: Path) -> list[File]:
    files = list(itertools.islice(listed, limits.FILES + 1))
    if len(files) > limits.FILES:
        raise CourseError(f"{path} holds more than {limits.FILES:,} files. Grade it in parts.")
    if sum(file.size for file in files) > limits.ARCHIVE_BYTES:
        gigabytes = limits.ARCHIVE_BYTES // (1024 * limits.MB)
        raise CourseError(f"{path} holds more than {gigabytes} GB, unpacked. Grade it in parts.")
    return files


def _in_folder(folder: Path, results: Path) -> Iterator[File]:
    def unreadable(error: OSError) -> None:
        raise CourseError(f"{error.filename} cannot be listed: {error.strerror}.")

    for parent, subfolders, names in os.walk(folder, onerror=unreadable):
        links = [name for name in subfolders if Path(parent, name).is_symlink()]
        subfolders[:] = sorted(n for n in subfolders if Path(parent, n).resolve() != results)
        for name in sorted(names + links):
            yield _on_disk(Path(parent, name), Path(parent, name).relative_to(folder))


def _on_disk(path: Path, relative: Path) -> File:
    status = path.lstat()
    ordinary = path.is_file() and not path.is_symlink()
    return File(
        # Under an ASCII locale, a name arrives with its other bytes escaped.
        PurePosixPath(
            relative.as_posix().encode(errors="surrogateescape").decode(errors="replace")
        ),
        status.st_mtime,
        status.st_size,
        lambda: path.open("rb"),
        "" if ordinary else "It is a link or a device, which grading never follows.",
    )


def _in_archive(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        if name.endswith("/"):
            continue
        path = PurePosixPath(name)
        escapes = path.is_absolute() or ".." in path.parts
        yield File(
            path,
            time.mktime((*entry.date_time, 0, 0, -1)),
            entry.file_size,
            functools.partial(archive.open, entry),  # type: ignore[arg-type]
            "Its path leads out of the archive." if escapes else "",
        )


def _opened(file: File) -> Iterator[File]:
    """The file itself or, if a student zipped their work, what is inside. One level only."""
    if file.path.suffix.casefold() != ".zip":
        yield file
        return

    def reopen(name: str) -> io.BufferedIOBase:
        return zipfile.ZipFile(io.BytesIO(file.read())).open(name)  # type: ignore[return-value]

    try:
        archive = zipfile.ZipFile(io.BytesIO(file.read()))
    except (NotGraded, *_ZIP_ERRORS):
        yield file
        return
    names = [n for n in archive.namelist() if not n.endswith(("/", "\\"))]
    if not names or len(names) > limits.FILES_IN_A_STUDENTS_ZIP:
        refusal = f"The zip is empty, or has over {limits.FILES_IN_A_STUDENTS_ZIP} files."
        yield File(file.path, file.modified, file.size, file.open, refusal)
        return
    for name, inner in zip(names, _in_archive(archive), strict=True):
        path = PurePosixPath(f"{file.path}/{inner.path}")
        yield File(path, inner.modified, inner.size, functools.partial(reopen, name), inner.refusal)
