"""The page for reviewers."""

import hashlib
import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treestab
from benchmarks.shapes import table
from tests.awkward import awkward
from treestab.options.model import LOSSES

CLAIMS = "claims-2025.csv --config claims.toml"
SEVERITY = "claims-2025.csv --target average_claim --weight claims --features age --min-leaf 50"


def test_it_is_whole_and_reproducible(cli):
    assert cli("report diabetes.csv -o first.html --min-leaf 5 --replicates 50 --seed 3").code == 0
    page = Path("first.html").read_text()
    assert "Unstable does not mean wrong" in page
    assert hashlib.sha256(Path("diabetes.csv").read_bytes()).hexdigest() in page
    assert page.count("<svg") >= 6
    assert not re.search(r"<script|<link|<img|https?:|url\(", page)

    command = html.unescape(re.search('<pre class="command">treestab (.*)</pre>', page)[1])
    assert cli(f"{command} --jobs 1").code == 0
    assert Path("report.html").read_text() == page


def test_its_size_does_not_grow_with_the_rows():
    small, large = (
        len(
            treestab.report(
                table("smooth", rows, 5)[["x3", "y"]], replicates=10, max_depth=7
            ).to_html()
        )
        for rows in (5_000, 25_000)
    )
    assert large < min(1.2 * small, 300_000)


def test_a_diff_shows_both_trees_and_the_flow(folder):
    page = treestab.perturb("data.csv", row=6, omit=True, max_depth=1).to_html()
    assert page.count('<div class="tree">') == 2
    assert page.count("<title>2 rows</title>") == 2
    assert page.count("<title>1 row</title>") == 1


@pytest.mark.parametrize("keep", [0, 2])
def test_an_update_shows_both_trees_and_the_flow_if_rows_move(cli, keep):
    cli(f"fit {CLAIMS} --max-depth 2 --save approved.json")
    page = cli(f"update approved.json claims-2026.csv --keep {keep} --format html").out
    assert page.count('<div class="tree">') == 2
    assert page.count('class="point"') == 4  # each leaf's actual over expected
    assert ("The flow of rows" in page) == (keep == 0)


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_nothing_spills_over_on_a_phone_or_a_desktop(folder):
    page = treestab.report("penguins.csv", target="body_mass_g", replicates=50).to_html()
    frames = "".join(
        f'<iframe width="{width}" srcdoc="{html.escape(page)}"></iframe>' for width in (360, 1200)
    )
    Path("frames.html").write_text(
        f"""<meta charset="utf-8">{frames}<script>onload = () => {{
        document.body.textContent = [...document.querySelectorAll("iframe")].map(frame => {{
            const page = frame.contentDocument.documentElement;
            const drawn = [...page.querySelectorAll("svg")].every(svg => svg.getBBox().height > 20);
            return `spill ${{page.scrollWidth - page.clientWidth}} drawn ${{drawn}}`;
        }}).join("; ");
        }}</script>"""
    )
    switches = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    switches += ["--disable-background-networking", "--disable-component-update"]
    switches += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    ran = subprocess.run(
        [
            "chromium",
            *switches,
            f"--user-data-dir={folder / 'profile'}",
            "--dump-dom",
            (folder / "frames.html").as_uri(),
        ],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    assert "spill 0 drawn true; spill 0 drawn true" in ran.stdout


def words_of(page):
    return " ".join(
        html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.S)).split()
    )


def steps_of(page):
    """The commands under "What to do next", less the word `treestab`."""
    steps = re.search('<ol class="steps">.*?</ol>', page, re.S)[0]
    return [words_of(each).removeprefix("treestab ") for each in re.findall("<pre>.*</pre>", steps)]


def test_the_first_screen_answers_a_committee_and_its_steps_run(cli):
    ran = cli(f"report {CLAIMS} --replicates 20 --top 1")
    page = Path("report.html").read_text()
    headings = re.findall("<h[23]>(.*?)</h", page)
    assert headings[:7] == [
        "Does it beat no tree?",
        "Which splits are real?",
        "Which are interchangeable?",
        "How far do predictions move?",
        "What to do next",
        "The segments",
        "Which size predicts best?",
    ]
    assert re.search(r"Yes, by 1\d\.\d%", ran.said) and "age <= 30.5" in ran.said

    smaller, save = steps_of(page)
    leaves = int(re.search(r"smaller tree\. One with (\d+) leaves", words_of(page))[1])
    assert cli(smaller.replace("report", "fit", 1)).out.count("predicts") == leaves < 8
    assert cli(save).code == 0 and Path("approved.json").exists()


def test_a_tree_of_noise_is_not_to_be_saved_and_a_heavy_tail_gets_a_cap(cli):
    ran = cli(f"report {SEVERITY} --replicates 20 --top 1")
    assert "predicts no better than one value for every row" in ran.said
    one_leaf, cap = steps_of(Path("report.html").read_text())
    assert "single leaf" in cli(one_leaf).said
    assert "--cap" in cap and cli(cap).code == 0


def test_a_tree_that_its_depth_cut_short_is_not_passed_as_the_best_size(cli):
    ran = cli("report diabetes.csv --max-depth 1 --min-leaf 20 --replicates 5 --top 1")
    assert "If this tree is approved as it stands" in ran.said
    deeper, _ = steps_of(Path("report.html").read_text())
    found = cli(f"{deeper} --format json").json
    assert found["candidates"][found["recommended"]]["leaves"] > 2


def test_a_rival_that_saves_little_is_not_called_interchangeable():
    frame = pd.DataFrame({"a": [0] * 8 + [1] * 8, "b": [0, 0, 0, 0, 0, 0, 1, 1] + [0, 0] + [1] * 6})
    frame["y"] = 2.2 * frame["a"] + np.tile([-1.5, 1.5, 0.5, -0.5], 4)
    result = treestab.report(frame, max_depth=1, replicates=5)
    root = result.fit.tree.root
    assert (root.effect, root.verdict, root.rival.column) == ("real", "fragile", "b")
    assert root.rival.margin > 0.7 * root.gain
    assert "No real split has a close rival" in result.to_html()


def test_a_leak_comes_before_all_else(cli):
    ran = cli("report claims-2025.csv --exposure exposure --max-depth 1 --replicates 5 --top 1")
    assert "Do not rely on this tree yet" in ran.said
    (step,) = steps_of(Path("report.html").read_text())
    assert "--ignore amount" in step and "--ignore average_claim" in step


def test_groups_reach_every_analysis_that_can_use_them(steps, monkeypatch):
    frame, options = steps.assign(site=list("abcdef") * 10), {"target": "y", "ignore": "site"}
    options |= {"group": "site", "max_depth": 1}
    result = treestab.report(frame, replicates=20, **options)
    assert result.loo.groups == tuple("abcdef")
    assert result.tune.tuning.folds == 6
    assert (
        result.resample.mean_abs_shift
        == treestab.resample(frame, replicates=20, **options).mean_abs_shift
    )

    monkeypatch.setattr(f"{type(result).__module__}.MOST_ROWS_REFITTED", 100)
    assert (
        "this section omits single rows"
        in treestab.report(frame, replicates=5, **options).to_html()
    )


def test_intervals_are_drawn_to_scale(folder):
    result = treestab.fit("diabetes.csv", max_depth=2, min_leaf=20)
    page = result.to_html()
    spans = re.findall(r'"span" style="left:([\d.]+)%;width:([\d.]+)%', page)
    drawn = [end for left, width in spans for end in (float(left), float(left) + float(width))]
    segments = sorted(result.segments, key=lambda each: -each.value)
    ends = [end for each in segments for end in (each.low, each.high)]
    assert np.corrcoef(drawn, ends)[0, 1] > 0.9999


def test_rows_with_the_same_outcome_are_drawn_once(folder):
    page = treestab.loo("diabetes.csv", max_depth=2, min_leaf=20).to_html()
    assert page.count('class="bar flip"') == 1  # three rows flip R in the same way
    assert "2 more" in page


@pytest.mark.parametrize("loss", LOSSES)
def test_awkward_tables_give_a_page(loss):
    for seed in range(3):
        frame, options = awkward(seed, loss, 16, sizes=seed == 2)
        page = treestab.report(frame, replicates=5, folds=2, top=2, **options).to_html()
        assert not re.search(r"\b(nan|inf)\b", page)


@pytest.mark.parametrize("y", [[3.0], [2.0, 2.0, 2.0], [0.0, 0.0, 0.0]])
def test_a_table_with_nothing_to_split_gives_a_page(y):
    result = treestab.report(pd.DataFrame({"x": np.arange(len(y)) / 2, "y": y}), replicates=5)
    assert "The tree is a single leaf" in result.to_html()
