"""List the files of a folder or an archive. Nothing is unpacked, so nothing can land outside."""

import contextlib
import functools
import io
import itertools
import lzma
import os
import re
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from course.errors import CourseError
from course.grading import limits
from course.grading.results import NotGraded

_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    RuntimeError,
    EOFError,
    OSError,
    ValueError,
)
_TOOL_FOLDERS = (".git", ".venv")  # listed as one entry, since they hold thousands of files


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


def leads_out(path: PurePosixPath) -> bool:
    return ".." in path.parts or bool(re.match(r"/|[A-Za-z]:/", str(path)))


def list_files(path: Path, results: Path, stack: contextlib.ExitStack) -> list[File]:
    """Every file at `path`, but for the results folder. `stack` keeps an archive open."""
    if path.is_dir():
        listed = _in_folder(path, results.resolve())
    elif not path.is_file():
        raise CourseError(f"{path} does not exist. Give a notebook, a folder or a zip file.")
    elif path.suffix.casefold() == ".zip":
        try:
            listed = _in_archive(
                stack.enter_context(zipfile.ZipFile(path, metadata_encoding="utf-8"))
            )
        except UnicodeError:
            raise CourseError(
                f"The names in {path} are not in UTF-8. Unpack it, and grade the folder."
            ) from None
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
    if _bytes_to_read(files) > limits.ARCHIVE_BYTES:
        gigabytes = limits.ARCHIVE_BYTES // (1024 * limits.MB)
        raise CourseError(f"{path} holds more than {gigabytes} GB, unpacked. Grade it in parts.")
    return files


def _bytes_to_read(files: list[File]) -> int:
    return sum(file.size for file in files if file.size <= limits.FILE_BYTES)


def _in_folder(folder: Path, results: Path) -> Iterator[File]:
    unlisted: list[OSError] = []
    for parent, subfolders, names in os.walk(folder, onerror=unlisted.append):
        inside = [Path(parent, name) for name in sorted(subfolders)]
        inside = [path for path in inside if path.resolve() != results]
        closed = [path for path in inside if _is_closed(path)]
        subfolders[:] = [path.name for path in inside if path not in closed]
        for path in sorted([Path(parent, name) for name in names] + closed):
            yield _on_disk(path, path.relative_to(folder))
    for error in unlisted:
        path = Path(error.filename)
        cause = f"The folder could not be listed: {error.strerror}."
        yield replace(_on_disk(path, path.relative_to(folder) / "*"), refusal=cause)


def _is_closed(folder: Path) -> bool:
    holds_results = all(os.path.lexists(folder / name) for name in ("secret.key", "grades.csv"))
    return folder.is_symlink() or folder.name in _TOOL_FOLDERS or holds_results


def _on_disk(path: Path, relative: Path) -> File:
    status = path.lstat()
    ordinary = path.is_file() and not path.is_symlink()
    return File(
        PurePosixPath(
            relative.as_posix().encode(errors="replace").decode()
        ),  # any bytes make a name
        status.st_mtime,
        status.st_size,
        lambda: path.open("rb"),
        "" if ordinary else "It is a link, a device or a results folder, so it was not opened.",
    )


def _in_archive(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        path = PurePosixPath(name)
        if name.endswith("/") or not path.name:
            continue
        yield File(
            path,
            time.mktime((*entry.date_time, 0, 0, -1)),
            entry.file_size,
            functools.partial(archive.open, entry),  # type: ignore[arg-type]
            "Its path leads out of the archive." if leads_out(path) else "",
        )


def _opened(file: File) -> Iterator[File]:
    """The file itself or, if a student zipped their work, what is inside. One level only."""
    if file.path.suffix.casefold() != ".zip":
        yield file
        return

    def contents() -> list[File]:
        return list(_in_archive(zipfile.ZipFile(io.BytesIO(file.read()))))

    def reopen(position: int) -> io.BufferedIOBase:  # so that no zip stays in memory
        return contents()[position].open()

    try:
        inside = contents()
    except (NotGraded, *_ZIP_ERRORS):
        yield file
        return
    most, most_bytes = limits.FILES_IN_A_STUDENTS_ZIP, limits.BYTES_IN_A_STUDENTS_ZIP
    if not 0 < len(inside) <= most or _bytes_to_read(inside) > most_bytes:
        refusal = f"The zip is empty, or holds over {most} files or {most_bytes // limits.MB} MB."
        yield replace(file, refusal=f"{refusal} Hand in the notebook alone.")
        return
    for position, inner in enumerate(inside):
        path = PurePosixPath(f"{file.path}/{inner.path}")
        yield replace(inner, path=path, open=functools.partial(reopen, position))
