"""Real commits made by one process, for tests that need no work tree."""

import json

from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import FileTable, describe
from reviews.rules.record.packet import Packet
from reviews.rules.text import clean
from reviews.sources.git import Git


class Histories:
    """One bare repository, which many tests share. Each history starts from nothing."""

    def __init__(self, folder):
        self.git = Git(folder)
        self.git.run("init", "-q", "--bare")

    def commit(self, *changes):
        """A commit for each dictionary of text, bytes, or None to delete."""
        stream = b""
        for mark, files in enumerate(changes, 1):
            stream += b"commit refs/heads/last\nmark :%d\ncommitter a <a@example.invalid> 0 +0000\ndata 0\n" % mark
            for path, content in files.items():
                name = json.dumps(path, ensure_ascii=False).encode()
                data = content.encode() if isinstance(content, str) else content
                stream += (
                    b"D %s\n" % name if data is None else b"M 644 inline %s\ndata %d\n%s\n" % (name, len(data), data)
                )
            stream += b"\nget-mark :%d\n" % mark
        return self.git.run("fast-import", "--quiet", "--force", stdin=stream).decode().split()

    def diff(self, base, head):
        return clean(self.git.run("diff-tree", "-r", "-p", "-M", "--full-index", base, head).decode(errors="replace"))

    def packet(self, base, head, **fields):
        diff = self.diff(base, head)
        files = [describe(file, FileTable()) for file in parse_diff(diff)]
        return Packet(base=base, head=head, diff=diff, files=files, **fields)
