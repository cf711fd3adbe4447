"""Users' text inside XML and HTML."""

import html
import re

FORBIDDEN_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def escaped(text: str) -> str:
    return html.escape(FORBIDDEN_IN_XML.sub(" ", text))
