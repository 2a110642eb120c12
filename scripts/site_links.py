"""An MkDocs hook for links that lead out of docs/, to files that the repository has and the site lacks."""

import re
from pathlib import Path
from typing import Any

LINK = re.compile(r"\[([^\]]+)\]\((\.\./[^)#]+)\)")


def on_page_markdown(markdown: str, *, page: Any, config: Any, **_: Any) -> str:
    """Name the file instead. A link to a missing file stays, for MkDocs to report."""
    docs = Path(config.docs_dir).resolve()

    def as_text(link: re.Match[str]) -> str:
        target = (Path(page.file.abs_src_path).parent / link[2]).resolve()
        if target.is_relative_to(docs) or not target.exists():
            return link[0]
        path = target.relative_to(docs.parent).as_posix()
        return f"`{link[1]}`" if link[1].rstrip("/") == path else f"{link[1]} (`{path}`)"

    return LINK.sub(as_text, markdown)
