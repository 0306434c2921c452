"""The page for reviewers."""

import hashlib
import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import treestab
from benchmarks.shapes import table


def test_it_is_whole_and_reproducible(cli):
    assert cli("report diabetes.csv -o first.html --min-leaf 5 --replicates 50 --seed 3").code == 0
    page = Path("first.html").read_text()
    assert "Unstable does not mean wrong" in page
    assert hashlib.sha256(Path("diabetes.csv").read_bytes()).hexdigest() in page
    assert page.count("<svg") >= 6
    assert not re.search(r"<script|<link|<img|https?:|url\(", page)

    command = html.unescape(re.findall('<pre class="command">treestab (.*)</pre>', page)[-1])
    assert cli(f"{command} --jobs 1").code == 0
    assert Path("report.html").read_text() == page


def test_its_size_does_not_grow_with_the_rows():
    small, large = (
        len(
            treestab.report(
                table("smooth", rows, 5)[["x3", "y"]], replicates=10, max_depth=7
            ).to_html()
        )
        for rows in (5_000, 50_000)
    )
    assert large < min(1.2 * small, 300_000)


def test_a_diff_shows_both_trees_and_the_flow(folder):
    page = treestab.perturb("data.csv", row=6, omit=True, max_depth=1).to_html()
    assert page.count('<div class="tree">') == 2
    assert page.count("<title>2 rows</title>") == 2
    assert page.count("<title>1 row</title>") == 1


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
