UTIL = "export const total = (items) => items.length;\n"
USES = {
    "src/a.js": "import { total } from './util';",
    "src/b.mjs": "export * from './util.js';",
    "src/c.cjs": "const util = require(`./util`);",
    "src/pages/d.tsx": "const load = () => import('../util');",
    "src/e.ts": "import util = require('./util');",
    "src/f.vue": "<template>{{ a }}</template><script setup lang='ts'>import './util'</script>",
    "src/g.ts": "import '@/util';",
    "src/h.ts": "import '#lib/util';",
    "src/i.ts": "import 'src/util';",
}
HARMLESS = {
    "src/j.js": "// import './util'\nconst name = './util';",
    "src/k.js": "import util from 'util';",
    "src/l.js": "try { require('./util'); } catch {}",
    "src/pages/m.js": "import './util';",
    "src/pages/util.js": "let other;",
    "src/n.js": "import './generated/util';",
    "package.json": "{}",
    "tsconfig.json": '{"compilerOptions": {"baseUrl": ".", /* why */ "paths": {"#lib/*": ["src/*"]},}}',
}


def test_every_kind_of_import_of_a_renamed_file_blocks(scan):
    findings = scan({"src/util.js": None, "src/sums.js": UTIL}, base={"src/util.js": UTIL} | USES | HARMLESS)
    assert [seen.path for seen in findings] == sorted(USES)
    assert {(seen.rule, seen.severity, seen.line, seen.absent_on_base) for seen in findings} == {
        ("broken-import", "blocker", 1, True)
    }
    assert findings[0].title == "`./util` is still imported, but the change moves src/util.js to src/sums.js"


def test_a_file_may_become_typescript_or_a_folder(scan):
    base = {"a.js": UTIL, "b.js": "let b;", "app.ts": "import './a.js';\nimport './b';\n"}
    assert scan({"a.js": None, "a.ts": UTIL, "b.js": None, "b/index.js": "let b;"}, base=base) == []


def test_a_deleted_index_is_missed_and_its_types_do_not_stand_in(scan):
    base = {"lib/index.js": UTIL, "lib/index.d.ts": "", "lib/a.js": "require('.');", "app.js": "\nimport './lib';"}
    findings = scan({"lib/index.js": None}, base=base)
    assert [(seen.path, seen.line) for seen in findings] == [("app.js", 2), ("lib/a.js", 1)]


def test_a_moved_file_loses_its_own_relative_imports(scan):
    app = "import './util';\n"
    [seen] = scan({"app.js": None, "src/app.js": app}, base={"app.js": app, "util.js": UTIL})
    assert (seen.path, seen.severity) == ("src/app.js", "blocker")
