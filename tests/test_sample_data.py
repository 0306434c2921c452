"""The made-up claims."""

import runpy

from tests.conftest import ROOT


def test_the_claims_files_are_what_their_generator_writes():
    folder = ROOT / "sample_data"
    files = runpy.run_path(str(folder / "make_claims.py"))["files"]()
    assert len(files) == 2
    for name, text in files.items():
        assert (folder / name).read_text().splitlines() == text.splitlines()
