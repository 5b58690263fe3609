import pytest

from harken import HarkenError
from harken.data.files import write_atomically


def test_one_failure_leaves_every_output_as_it_was(tmp_path):
    kept = tmp_path / "kept.csv"
    kept.write_bytes(b"old")
    with pytest.raises(HarkenError, match="cannot be written"):
        write_atomically({kept: b"new", tmp_path / "absent" / "report.html": b"page"})
    assert kept.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [kept]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_atomically({link: b"new"})
    assert link.is_symlink()
    assert target.read_bytes() == b"new"
    assert target.stat().st_mode & 0o777 == 0o600
