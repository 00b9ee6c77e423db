from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import FileTable
from reviews.rules.limits import Limits
from reviews.sources.attributes import describe_files
from reviews.sources.git import Git


def test_the_base_says_what_a_file_is_and_the_change_does_not(repo):
    attributes = "*.obj binary\n*.py binary\napi/** linguist-generated\napi/own.go -linguist-generated\n"
    base = repo.commit({".gitattributes": attributes, "web/.gitattributes": "*.story linguist-documentation=true\n"})
    kinds = {"a.obj": "binary", "a.py": "source", "api/a.go": "generated", "api/own.go": "source"}
    kinds |= {"web/a.story": "documentation", "a.story": "source"}
    head = repo.commit(dict.fromkeys(kinds, "text\n") | {".gitattributes": "* linguist-generated\n"})
    diffs = parse_diff(repo.git.diff(base, head, Limits()))
    for git in (repo.git, Git(repo.path / "web")):
        files = describe_files(diffs, FileTable(), git, base)
        assert {file.path: file.kind for file in files} == kinds | {".gitattributes": "configuration"}
    assert repo.run("status", "--short") == ""
