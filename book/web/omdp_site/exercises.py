"""List the book's checked exercises, so that any page can show which are solved."""

import json
import re
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from omdp_lib.exercises.checking import find
from omdp_site.assets import FOLDER

_CALL = re.compile(r"""om\.exercise\(\s*\\?["']([\w.]+)""")


def setup(app: Sphinx) -> None:
    app.connect("env-updated", _write_list)


def _write_list(app: Sphinx, env: BuildEnvironment) -> None:
    if app.builder.format != "html":
        return
    listed = {}
    # Chapters are named by their numbers. A later page that only mentions an exercise loses.
    for page in sorted(env.titles, key=lambda page: (not page.startswith("chapters/"), page)):
        for name in _CALL.findall(Path(env.doc2path(page)).read_text("utf-8")):
            if name not in listed:
                listed[name] = {
                    "name": name,
                    "title": find(name).title,
                    "chapter": env.titles[page].astext(),
                    "page": f"../../{app.builder.get_target_uri(page)}",
                }
    path = app.outdir / "_static" / FOLDER / "exercises.json"
    path.write_text(json.dumps(list(listed.values())), "utf-8")
