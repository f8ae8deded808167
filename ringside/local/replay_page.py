"""A replay as one web page that holds the site's own player, and so needs no server."""

import base64
import html
import json
import posixpath
import re
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from games.errors import InputError, MissingEngine
from games.interface import Game
from games.matches import viewer_pages
from games.matches.drawings import for_player

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries static/ inside ringside/; a checkout has it beside it.
STATIC = _PACKAGE / "static" if (_PACKAGE / "static").is_dir() else _PACKAGE.parent / "static"
STYLES = ("tokens", "base", "components", "player")
RELATIVE_IMPORT = re.compile(r'(?<=from ")\.[^"]+')
PAGES_KEPT = 100

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title} · Ringside</title>
<link rel="icon" href="data:,">
<style>{styles}</style>
<script type="importmap">{imports}</script>
<main class="page">
  <header class="page-head">
    <div><p class="eyebrow">Replay</p><h1>{title}</h1><p class="lede" id="ending"></p></div>
  </header>
  <div id="player"><noscript>Playing a replay needs JavaScript.</noscript></div>
</main>
<script type="module">
import {{ createFallback, createPagePlayer }} from "js/player/page.js";
import {{ createPlayer, readReplay }} from "js/player/player.js";
const file = (base64) => new Response(Uint8Array.from(atob(base64), (sign) => sign.charCodeAt(0)));
const replay = await readReplay(file("{replay}"));
const root = document.getElementById("player");
const options = {{ autoplay: true, main: true, drawings: await file("{drawings}").json() }};
const hasMap = replay.map && replay.map !== "default";
document.getElementById("ending").textContent = replay.ending + (hasMap ? ` Map ${{replay.map}}.` : "");
{start};
matchMedia("(prefers-color-scheme: dark)").onchange = () => dispatchEvent(new Event("themechange"));
</script>
</html>
"""


def page(
    replay: bytes, game: Game | None, title: str, record: bytes | None = None, drawings: Sequence[str] = ()
) -> bytes:
    """`record` is for a game whose viewer wants it. `drawings` are each seat's, as its report has them."""
    modules: dict[str, str] = {}
    _gather("js/player/page.js", modules)
    if game and game.viewer:
        modules["viewer"] = game.viewer.read_text("utf-8")
    # A browser will not load a module from a file, but it will from a data address.
    imports = {name: f"data:text/javascript;base64,{_base64(source.encode())}" for name, source in modules.items()}
    return PAGE.format(
        title=html.escape(title),
        styles="".join((STATIC / "css" / f"{name}.css").read_text("utf-8") for name in STYLES),
        imports=json.dumps({"imports": imports}),
        replay=_base64(replay),
        drawings=_base64(json.dumps(for_player(drawings)).encode()),
        policy=viewer_pages.POLICY,
        start=_start(game, record),
    ).encode(errors="replace")


def _start(game: Game | None, record: bytes | None) -> str:
    """The call that starts the player."""
    if game and game.page_viewer:
        try:
            own_page = _text(viewer_pages.page_of(game))
        except MissingEngine as missing:
            if not game.viewer:
                return f"createFallback(root, replay, {_text(str(missing).encode())}, options)"
        else:
            wanted = _text(record) if record is not None and game.page_viewer.wants_record else "null"
            return f"createPagePlayer(root, replay, {{ srcdoc: {own_page} }}, {wanted}, options)"
    viewer = 'await import("viewer")' if game and game.viewer else "null"
    return f"createPlayer(root, replay, {viewer}, options)"


def _text(content: bytes) -> str:
    """An expression for this text, in which nothing can end the script."""
    return f'await file("{_base64(content)}").text()'


def folder() -> Path:
    return platformdirs.user_cache_path("ringside") / "replays"


def keep(content: bytes, name: str) -> Path:
    """Put a page in the user's cache, where only the latest are kept."""
    path = folder() / f"{name}.html"
    save(path, content, parents=True)
    with suppress(OSError):  # Another command may be clearing up too.
        for old in sorted(path.parent.glob("*.html"), key=lambda page: page.stat().st_mtime)[:-PAGES_KEPT]:
            old.unlink()
    return path


def save(path: Path, content: bytes, parents: bool = False) -> None:
    try:
        if parents:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"The replay cannot be saved as {path}: {error.strerror}.") from None


def show(path: Path) -> str:
    """Open a page in the user's browser, and return what to tell them."""
    address = path.absolute().as_uri()
    return f"Opened {address}" if webbrowser.open(address) else f"No browser was found. Open {address}"


def _gather(name: str, modules: dict[str, str]) -> None:
    """Add a module and all that it imports, each under its path in static/."""
    if name in modules:
        return
    modules[name] = ""

    def named(relative: re.Match[str]) -> str:
        _gather(path := posixpath.normpath(posixpath.join(posixpath.dirname(name), relative[0])), modules)
        return path

    modules[name] = RELATIVE_IMPORT.sub(named, (STATIC / name).read_text("utf-8"))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
