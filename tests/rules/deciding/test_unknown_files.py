from reviews.rules.changes.files import ChangedFile
from reviews.rules.changes.paths import PathMapper
from reviews.rules.deciding import locating
from reviews.rules.record.report import Observation


def test_a_blocker_that_is_no_longer_looked_for_is_in_doubt(monkeypatch):
    monkeypatch.setattr(locating, "_NAMES_COMPARED", 1)
    names = ["one.go", "two.go", "three.go"]
    files, head = [ChangedFile(path="app.py", old_path="app.py")], locating.Files(list, lambda path: None, False)
    locator = locating.Locator(files, PathMapper(["app.py"], list), head, names)
    placed = [locator.locate(Observation(title="It fails", severity="blocker", path=name)) for name in names]
    assert [seen.located for seen in placed] == [True, True, False]
    assert "too many unknown files" in placed[2].unlocated_because
