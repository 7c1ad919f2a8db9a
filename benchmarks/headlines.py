"""The README's headline figures, which are written from the recorded tables."""

import re
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"(?<=<!-- recorded -->\n).*(?=<!-- end -->)", re.DOTALL)
Line = tuple[str, float, float, str]  # the measure, our value, the rival's, the rival


def _recorded(name: str) -> pd.DataFrame:
    return pd.read_csv(ROOT / f"dynnet/recorded/{name}.csv", index_col=0)


def _groups(words: str, names: list[str]) -> Line:
    means = _recorded("communities_groups").loc[names].mean()
    rival = means[["Infomap", "Leiden"]].idxmax()
    return words, means["dynnet"], means[rival], rival


def _events(words: str, measure: str, rival: str) -> Line:
    row = _recorded("real_events_targets").loc[measure]
    return words, row["value"], row["best rival"], rival


def _panels(words: str, held_out: bool) -> Line:
    table = _recorded("panels_forecasts")
    table = table[(table["role"] == "held out") == held_out]
    ours, theirs = table[["average_precision", "regression's average_precision"]].mean()
    return words, ours, theirs, "lagged regression"


def _speed() -> list[Line]:
    fit = _recorded("hawkes_speed_peers").loc["fit"].set_index("package").iloc[:, 0]
    draws = _recorded("latent_speed").sort_values("ratio").iloc[0]
    mail = _recorded("real_speed").loc["email-Eu"]
    return [
        (
            f"Default fit of {mail['events']:,.0f} mails: seconds",
            mail["seconds"],
            float("nan"),
            "",
        ),
        (
            "The paper's event model, K given: ns an event",
            fit["dynnet"],
            fit["intensify"],
            "intensify",
        ),
        (
            "The draft's panel model: effective draws a second",
            draws["dynnet"],
            draws["numpyro"],
            "NumPyro",
        ),
    ]


def _sections() -> dict[str, list[Line]]:
    shaping = ["Primary school", "Workplace 2013", "Workplace 2015"]
    return {
        "Data kept out of the design": [
            _groups("A high school's classes: ARI", ["High school 2013"]),
            _events(
                "Facebook wall posts: log-likelihood per later event",
                "Facebook wall: log-likelihood per event",
                "CHIP",
            ),
            _events(
                "Wikipedia, the next page edited: AP",
                "Wikipedia: next receiver, average precision",
                "TPNet",
            ),
            _panels("Windsurfers, the next wave: AP", held_out=True),
        ],
        "Data that shaped a method": [
            _groups("A school and two workplaces: mean ARI", shaping),
            _events(
                "Enron mail: log-likelihood per later event",
                "Enron: log-likelihood per event",
                "MULCH",
            ),
            _events(
                "CollegeMsg, the next receiver: AP",
                "CollegeMsg: next receiver, average precision",
                "TPNet",
            ),
            _panels("Four panels, the next wave: mean AP", held_out=False),
        ],
        "Speed": _speed(),
    }


def headlines() -> str:
    """Return a Markdown table of the headlines."""
    rows = ["| Measure | dynnet | Best rival |", "|---|---|---|"]
    for title, lines in _sections().items():
        rows.append(f"| **{title}** | | |")
        for words, ours, theirs, rival in lines:
            beside = f"{theirs:.4g}, {rival}" if rival else ""
            rows.append(f"| {words} | {ours:.4g} | {beside} |")
    return "\n".join([*rows, ""])


def update_readme() -> None:
    readme = ROOT / "README.md"
    readme.write_text(BLOCK.sub(headlines(), readme.read_text()))
