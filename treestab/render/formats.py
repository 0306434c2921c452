"""The way in to every format. Each is imported only when it is wanted, to keep start-up short."""

from collections.abc import Iterable

lazy import pandas as pd

from treestab.analysis.result import Result
from treestab.gates.judge import advice
from treestab.render.document import Block
from treestab.render.spelling import spelled_for
from treestab.render.views import body
from treestab.render.views.check import check
from treestab.render.views.intake import intake
lazy from treestab.render.ci import to_annotations
lazy from treestab.render.export import table
lazy from treestab.render.export.columns import INDEX
lazy from treestab.render.html.page import to_html
lazy from treestab.render.machine import to_csv, to_json
lazy from treestab.render.markdown import to_markdown
lazy from treestab.render.sql import to_sql
lazy from treestab.render.terminal import to_text


def render(
    result: Result, form: str, *, full: bool = False, width: int = 80, colour: bool = False
) -> Iterable[bytes]:
    """UTF-8, in pieces."""
    if form in ("json", "csv"):
        return to_json(result) if form == "json" else to_csv(result)
    if form == "github":
        text = to_annotations(result, advice(result) if result.check is None else ())
    elif form in ("html", "notebook"):
        text = to_html(result, full, whole_page=form == "html")
    elif form == "sql":
        text = to_sql(result)
    elif form == "markdown":
        text = to_markdown(document(result, full))
    else:
        text = to_text(document(result, full), width, colour)
    return [text.encode()]


def document(result: Result, full: bool) -> list[Block]:
    """What was read, what the command found, and the outcome of its gates."""
    return spelled_for(result, [intake(result, full), *body(result, full), *check(result)])


def check_in_words(result: Result) -> str:
    return to_text(spelled_for(result, check(result))).rstrip()


def to_frame(result: Result) -> pd.DataFrame:
    columns = table(result)
    index = columns.pop(INDEX, None)
    return pd.DataFrame(columns, index=index)
