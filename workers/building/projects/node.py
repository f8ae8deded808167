"""package.json, for JavaScript and TypeScript."""

import posixpath
import re

from workers.building.languages import Recipe
from workers.building.projects.manifests import read_json, read_text, strings, table
from workers.building.projects.project import Needs, Project
from workers.building.projects.tree import Tree, beside
from workers.building.repairs import extension_of

MANIFEST = r"package\.json"
EXTENSIONS = ("js", "mjs", "cjs", "ts")
# Older versions of Node take a .js file for a module only if package.json says so.
AS_A_MODULE = """
node --check "$1" 2>/dev/null || node -e '
const path = process.argv[1], old = fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, "utf8")) : {}
fs.writeFileSync(path, JSON.stringify({...old, type: "module"}))
' "$2"
node --check "$1"
"""


def entries(tree: Tree, manifest: str) -> list[str]:
    """What `npm start` would run, or else the package's program, or else its main file."""
    document = read_json(tree, manifest)
    start = " ".join(strings(table(document, "scripts").get("start"))[:1]).rpartition("&&")[2]
    started = [word.strip("\"'") for word in start.split()[1:20] if not word.startswith("-")]
    for names in (started[::-1], strings(document.get("bin")), strings(document.get("main")), ["index"], ["src/index"]):
        if found := [path for name in names if (path := _resolved(tree, manifest, name))]:
            return found[:1] if names == started[::-1] else list(dict.fromkeys(found))
    return []


def _resolved(tree: Tree, manifest: str, name: str) -> str | None:
    """As Node finds a file. One that a build would have made stands for its source."""
    name = posixpath.normpath(name)
    stem = re.sub(r"\.[cm]?js$", "", name)
    unbuilt = re.sub(r"^(dist|build|out|lib)/", "", stem)
    choices = [name]
    for base in (stem, f"src/{unbuilt}", unbuilt):
        choices += [f"{base}.js", f"{base}.ts", f"{base}/index.js", f"{base}/index.ts"]
    paths = (beside(manifest, choice) for choice in choices if extension_of(choice) in EXTENSIONS)
    return next((path for path in paths if path in tree.files and name != "."), None)


def project(tree: Tree, entry: str) -> Project:
    manifest = tree.nearest(MANIFEST, entry)
    recipes = []
    if extension_of(entry) == "js" and re.search(r"""(?m)^(?:import[\s{*"']|export\s)""", tree.text(entry)):
        command = ["sh", "-ec", AS_A_MODULE, "node", f"./{entry}", f"./{manifest or 'package.json'}"]
        recipes.append(Recipe(command=command, label="Checking its syntax, as a module."))
    if not manifest:
        return Project(recipes=recipes)
    bundled = set(re.findall(r"node_modules/((?:@[^/\n]+/)?[^/\n]+)(?=/)", "\n".join(tree.files)))
    wanted = table(read_json(tree, manifest), "dependencies")
    missing = [name for name in wanted if name not in bundled and not name.startswith("@types/")]
    advice = "Run `npm install --omit=dev`, and send the node_modules/ folder too."
    sign = r"Cannot find (?:module|package) '[^./][^'\n]*'"
    return Project(
        recipes=recipes,
        files={manifest: read_text(tree, manifest).encode()},
        needs=Needs(manifest, missing, advice, sign, at_start=True) if missing else None,
    )
