"""The README's example runs, and its figures and links are today's."""

import re

from notebook import ROOT

from benchmarks.headlines import BLOCK, headlines

README = (ROOT / "README.md").read_text()


def test_example_runs(tmp_path, monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(example, names := {})
    assert f"{len(names['events']):,} messages" in README
    sizes = names["model"].labels_.value_counts().drop(-1)
    assert (sizes > 100).sum() == 2 and names["latent"].converged_
    assert "What was found" in (tmp_path / "report.html").read_text("utf-8")


def test_headlines_are_the_recorded_ones():
    assert BLOCK.search(README)[0] == headlines()


def test_links_name_files_in_the_repository():
    links = re.findall(r'(?:\]\(|src=")([^)"]+)', README)
    assert links and [link for link in links if not (ROOT / link).exists()] == []
