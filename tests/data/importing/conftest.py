import pytest

from tiapp.data.importing import Recipe, import_file


@pytest.fixture
def imported(tmp_path):
    """Imports these lines as a file, under a recipe made of the keywords."""

    def imported(*lines, **recipe):
        path = tmp_path / "lab.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return import_file(path, Recipe(**recipe))

    return imported
