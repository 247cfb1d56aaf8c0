"""Put the script, the styles, MathJax and the browser's Python in the site, and link to them."""

import shutil
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

import omdp_lib
from omdp_lib.view.palette import PALETTE
from omdp_site.library import archive
from omdp_site.runtime import WEB, digest, install

FOLDER = "omdp"
"""Where all of it goes, under the site's _static."""


def setup(app: Sphinx) -> None:
    library = archive(Path(omdp_lib.__file__).parent)
    app.add_config_value("omdp_library", digest(library), "env")
    # Sphinx rewrites every page when this changes, and so keeps the addresses of scripts current.
    scripts = b"".join(path.read_bytes() for path in sorted(WEB.glob("dist/*.*s")))
    app.add_config_value("omdp_scripts", digest(scripts), "html")
    app.connect("config-inited", _key_the_cache)
    app.connect("config-inited", _set_icon)
    app.connect("builder-inited", lambda app: _install(app, library))


def _key_the_cache(app: Sphinx, config: Config) -> None:
    """Keep the outputs of notebooks only for as long as the library stays the same."""
    cache = app.outdir.parent / ".jupyter_cache" / config.omdp_library
    for stale in set(cache.parent.glob("*/")) - {cache}:
        shutil.rmtree(stale)
    cache.mkdir(parents=True, exist_ok=True)
    config.nb_execution_cache_path = str(cache)


def _set_icon(app: Sphinx, config: Config) -> None:
    config.html_favicon = str(WEB / "favicon.svg")


def _install(app: Sphinx, library: bytes) -> None:
    if app.builder.format != "html":
        return
    folder = app.outdir / "_static" / FOLDER
    data = install(folder, library)
    (folder / "palette.css").write_text(_palette())
    app.add_js_file(f"{FOLDER}/site.js", type="module", **data)  # type: ignore[arg-type]
    for sheet in ("palette.css", "site.css"):
        app.add_css_file(f"{FOLDER}/{sheet}", priority=900)


def _palette() -> str:
    rules = []
    for k, selector in enumerate(["html", 'html[data-theme="dark"]']):
        colours = "".join(f"--omdp-{name}:{shades[k]};" for name, shades in PALETTE.items())
        rules.append(f"{selector}{{{colours}}}\n")
    return "".join(rules)
