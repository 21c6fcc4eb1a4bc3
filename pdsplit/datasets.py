"""Small tables to learn on. Each call returns a new frame."""

import numpy as np
import pandas as pd
from scipy.special import expit


def buy_computer() -> pd.DataFrame:
    """The 14 customers of Han and Kamber's *Data Mining*, after Quinlan.

    >>> buy_computer().shape
    (14, 5)
    """
    rows = [
        ("youth", "high", "no", "fair", "no"),
        ("youth", "high", "no", "excellent", "no"),
        ("middle_aged", "high", "no", "fair", "yes"),
        ("senior", "medium", "no", "fair", "yes"),
        ("senior", "low", "yes", "fair", "yes"),
        ("senior", "low", "yes", "excellent", "no"),
        ("middle_aged", "low", "yes", "excellent", "yes"),
        ("youth", "medium", "no", "fair", "no"),
        ("youth", "low", "yes", "fair", "yes"),
        ("senior", "medium", "yes", "fair", "yes"),
        ("youth", "medium", "yes", "excellent", "yes"),
        ("middle_aged", "medium", "no", "excellent", "yes"),
        ("middle_aged", "high", "yes", "fair", "yes"),
        ("senior", "medium", "no", "excellent", "no"),
    ]
    return pd.DataFrame(rows, columns=["age", "income", "student", "credit_rating", "buy_computer"])


def weather() -> pd.DataFrame:
    """A hundred days, sunny or rainy, and whether a game was played.

    >>> int((weather()["play"] == "yes").sum())
    30
    """
    days = {("sunny", "yes"): 25, ("sunny", "no"): 10, ("rainy", "yes"): 5, ("rainy", "no"): 60}
    rows = [day for day, count in days.items() for _ in range(count)]
    return pd.DataFrame(rows, columns=["weather", "play"])


def loans(rows: int = 10_000, seed: int = 0) -> pd.DataFrame:
    """SYNTHETIC loans, with real effects and the usual traps. No row describes a real person.

    The target is `default`. What is planted:

    - `credit_score`, `debt_ratio`, `income`, `late_payments`, `home` and `age` drive default.
      So does a missing `debt_ratio`. `purpose` matters a little, and `region` not at all.
    - `loan_id` is a key, and `postcode` is 500 random codes.
    - `recovery_fee` is a leak: it is filled in only after a default.
    - `credit_score` is -999 where there is no credit file.
    - `income` is text such as "$52,300", with "refused" and blanks. `home` varies in case.
    - `monthly_debt_pct` duplicates `debt_ratio`.
    - `term` and `rate_type` matter only together.
    - Over the months of `issued`, `amount` drifts up, and the effect of `channel` reverses.

    >>> loans(rows=500).shape
    (500, 18)
    """
    if not isinstance(rows, int | np.integer) or rows < 1:
        raise ValueError(f"rows must be a whole number of at least 1, not {rows!r}.")
    rng = np.random.default_rng(seed)
    day = rng.integers(0, 365, rows)
    score = rng.normal(680, 60, rows).clip(300, 850).round()
    no_file = rng.random(rows) < 0.04
    debt = (rng.beta(3, 7, rows)).round(3)
    debt_unknown = rng.random(rows) < 0.08
    income = (rng.lognormal(10.9, 0.45, rows)).round(-2)
    late = rng.poisson(0.35, rows)
    age = (19 + rng.gamma(4, 5.5, rows)).clip(max=90).astype(int)
    home = rng.choice(["Rent", "Mortgage", "Own"], rows, p=[0.45, 0.4, 0.15])
    purpose = rng.choice(["car", "debt", "home repair", "medical", "study"], rows)
    long_term, variable, online = rng.random((3, rows)) < 0.5

    log_odds = (
        -2.9
        + np.where(no_file, 1.0, (680 - score) / 65)
        + np.where(debt_unknown, 0.9, 4.0 * (debt - 0.3))
        - 1.0 * (np.log(income) - 10.9)
        + 0.6 * late
        + 0.5 * (home == "Rent")
        - 0.5 * (home == "Own")
        + 0.35 * (purpose == "medical")
        - 0.018 * (age - 41)
        + np.where(long_term ^ variable, 0.5, -0.5)
        + np.where(online, 0.45, -0.45) * np.where(day < 273, 1, -1)
    )
    default = rng.random(rows) < expit(log_odds)

    said = rng.choice(3, rows, p=[0.95, 0.03, 0.02])
    income_text = np.choose(said, [np.array([f"${each:,.0f}" for each in income]), "refused", ""])
    debt[debt_unknown] = np.nan
    charged = default & (rng.random(rows) < 0.7)
    frame = pd.DataFrame(
        {
            "loan_id": [f"L{number:07d}" for number in rng.permutation(rows) + 1],
            "issued": pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"),
            "amount": rng.lognormal(8.9 + 0.9 * day / 365, 0.5).round(-2),
            "term": np.where(long_term, 60, 36),
            "rate_type": np.where(variable, "variable", "fixed"),
            "purpose": purpose,
            "channel": np.where(online, "online", "branch"),
            "age": age,
            "income": income_text,
            "home": np.where(rng.random(rows) < 0.1, np.char.upper(home), home),
            "region": rng.choice(["north", "east", "south", "west"], rows),
            "postcode": [f"PC{code:03d}" for code in rng.integers(0, 500, rows)],
            "credit_score": np.where(no_file, -999, score).astype(int),
            "debt_ratio": debt,
            "monthly_debt_pct": (debt * 100).round(1),
            "late_payments": late,
            "recovery_fee": np.where(charged, rng.gamma(2, 150, rows).round(2), np.nan),
            "default": default.astype(int),
        }
    )
    frame.attrs["source"] = f"synthetic: pdsplit.datasets.loans(rows={rows}, seed={seed})"
    return frame
