"""The README and the docs say what treestab does. `make docs` brings their output up to date."""

import doctest
import re

import pytest

from tests.manual import PAGES, REFERENCE, reference, with_real_output


def pages_with(text):
    return [pytest.param(page, id=page.name) for page in PAGES if text in page.read_text("utf-8")]


@pytest.mark.parametrize("page", pages_with("```console"))
def test_shown_output_is_real(page):
    assert page.read_text("utf-8") == with_real_output(page)


@pytest.mark.parametrize("page", pages_with("```pycon"))
def test_python_examples(page, folder):
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    outcome = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(examples, {}, page.name, None, 0)
    )
    assert outcome.attempted
    assert not outcome.failed


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", pages_with("]("))
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_command_reference_is_current():
    assert REFERENCE.read_text("utf-8") == reference()
