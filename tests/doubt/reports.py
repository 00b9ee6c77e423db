"""Analysers' reports, from a few words each."""


def result(path, line, text="It is wrong", level="error", rule="R1", **more):
    place = {"physicalLocation": {"artifactLocation": {"uri": path}, "region": {"startLine": line}}}
    return {"ruleId": rule, "level": level, "message": {"text": text}, "locations": [place], **more}


def sarif(*results, tool="lint", rules=(), **run):
    driver = {"name": tool, "rules": list(rules)}
    return {"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": list(results), **run}]}
