"""A notebook as Python in which each line of code has the number that it has in the notebook's file."""

import json
import re

from reviews.rules.text import clean, split_lines

_RUNS_ITS_CELL = re.compile(r"%%(time|timeit|prun|capture)\b")
_DEFINES_NAMES = re.compile(r"%(run|load|pylab|store -r)\b")
_MAGIC = re.compile(r"%[a-zA-Z%]|!(?!=)|\?|[\w.]+\?\??$|(pip|conda|cd|ls|cat|mkdir) +[\w~./-]+(?!.*[=(])")
_ASSIGNED_MAGIC = re.compile(r"([\w, ]+=) *[%!]")


def as_python(text: str) -> str | None:
    """None for another language, or for a layout other than Jupyter's, which has a line for each line of code."""
    lines = split_lines(text)
    code = [""] * len(lines)
    starts = (number for number, line in enumerate(lines, 1) if line.lstrip().startswith('"source": ['))
    try:
        notebook = json.loads(text)
        if notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python").lower() != "python":
            return None
        for cell in (cell for cell in notebook["cells"] if cell["source"]):
            source = cell["source"]
            start = next((start for start in starts if _holds(lines[start : start + len(source)], source)), None)
            if start is None or any("\n" in line.rstrip("\n") for line in source):
                return None
            if cell["cell_type"] == "code":
                code[start : start + len(source)] = _without_magic([line.rstrip("\r\n") for line in source])
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return clean("".join(f"{line}\n" for line in code))


def _holds(lines: list[str], source: list[str]) -> bool:
    try:
        return bool(json.loads(f"[{''.join(lines)}]") == source)
    except ValueError:
        return False


def _without_magic(cell: list[str]) -> list[str]:
    """IPython's own syntax becomes Python that defines the same names."""
    first = next((line for line in cell if line.strip()), "")
    if first.startswith("%%") and not _RUNS_ITS_CELL.match(first):
        return [""] * len(cell)
    lines, is_continued = [], False
    for line in cell:
        code = line.lstrip()
        indent = line.removesuffix(code)
        if is_continued:
            plain = ""
        elif _DEFINES_NAMES.match(line):
            plain = "from ipython_magic import *"
        elif captured := re.match(r"%%capture\b.* (\w+)$", code):
            plain = f"{captured[1]} = None"
        elif timed := re.match(r"%time +(.*)", code):
            plain = indent + timed[1]
        elif assigned := _ASSIGNED_MAGIC.match(code):
            plain = f"{indent}{assigned[1]} None"
        else:
            plain = f"{indent}pass" if _MAGIC.match(code) else line
        is_continued = plain != line and line.endswith("\\")
        lines.append(plain)
    return lines
