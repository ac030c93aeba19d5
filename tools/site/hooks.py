"""Adds to the site what is not under docs/: the README, the API references, and linked sources.

The Markdown is written to be read in the repository, so its links go to files there.
"""

import logging
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[2]
DOXYGEN_PAGES = ROOT / "build-site/doxygen"
PYTHON_MODULES = ("", ".cuda", ".distributed", ".jax", ".torch", ".triton")
SOURCE_LINK = re.compile(r"\]\(\.\./([^)]+)\)")

_log = logging.getLogger("mkdocs.hooks")


def _listing(path: Path) -> str:
    """A page that shows a source file, or each file of a folder."""
    text = f"---\nsearch: {{exclude: true}}\n---\n# `{path.relative_to(ROOT)}`\n"
    for file in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
        heading = f"\n## `{file.name}`\n" if path.is_dir() else ""
        language = {".cu": "cpp", ".jl": "julia"}.get(file.suffix, file.suffix[1:])
        text += f"{heading}\n````{language}\n{file.read_text()}````\n"
    return text


def on_files(files: Any, config: Any) -> None:
    pages = {
        "index.md": (ROOT / "README.md").read_text().replace("](docs/", "]("),
        "reference/python.md": "# Python API\n"
        + "".join(f"\n::: keylink{module}\n" for module in PYTHON_MODULES),
    }
    for page in files.documentation_pages():
        for target in SOURCE_LINK.findall(page.content_string):
            if (ROOT / target).exists():
                pages[f"source/{target}.md"] = _listing(ROOT / target)
            else:
                _log.warning("%s links to %s, which does not exist", page.src_uri, target)
    for name, text in pages.items():
        files.append(File.generated(config, name, content=text))
    for path in filter(Path.is_file, DOXYGEN_PAGES.rglob("*")):
        name = f"reference/cpp/{path.relative_to(DOXYGEN_PAGES)}"
        files.append(File.generated(config, name, abs_src_path=str(path)))


def on_page_markdown(markdown: str, **_: Any) -> str:
    return SOURCE_LINK.sub(r"](source/\1.md)", markdown)
