import pytest

from course.errors import CourseError
from course.grading.record.folder import ResultsFolder, read_secret


def test_the_secret_is_made_once_and_differs_between_folders(tmp_path):
    (other := tmp_path / "other").mkdir()
    secret = read_secret(tmp_path, has_marks=False)
    assert secret == read_secret(tmp_path, has_marks=True) != read_secret(other, has_marks=False)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "grades.csv").write_text("mine")
    with pytest.raises(CourseError, match="other files"), ResultsFolder(tmp_path).locked():
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["grades.csv"]
