"""The synthetic rows behind the saved reports here. They are arithmetic, so they never change."""

import numpy as np
import pandas as pd


def every_kind(start, stop):
    row = np.arange(start, stop)

    def share(step):
        return row**2 * step % 1009 / 1009

    def pick(step, cells):
        return np.array(cells, object)[(share(step) * len(cells)).astype(int)]

    risk = share(3) + share(5) / 2 + share(7) / 2 + row * 37 % 101 / 150
    days = pd.Timestamp("2024") + pd.to_timedelta((share(11) * 400).astype(int), "D")
    return pd.DataFrame(
        {
            "number": np.where(row % 17 == 0, np.nan, (share(3) * 90).round(2)),
            "coded": np.where(row % 23 == 0, -999, (share(5) * 60).astype(int)),
            "single": share(13).round(1).astype("float32"),
            "endless": np.where(row % 29 == 0, np.inf, share(17)),
            "huge": 2**60 + row % 4,
            "day": days,
            "zoned": days.tz_localize("Europe/Paris"),
            ("wait", 1): pd.to_timedelta((share(19) * 200).astype(int), "h"),
            "text": pick(7, ["red", "Red ", "GREEN", "blue", "?", "teal"]),
            "codes": pick(23, ["a", "A", "b"]),
            "grade": pd.Categorical(pick(29, [1, 2, 3]).astype(int)),
            "flag": share(31) < 0.3,
            "money": pick(37, [*(f"${each:,}" for each in range(500, 9000, 250)), "refused", ""]),
            "typed day": days.strftime("%d/%m/%Y"),
            "leak": np.where((risk > 1.5) & (row % 5 > 0), share(41), np.nan),
            "key": [f"k{each}" for each in row],
            "lists": [[1]] * len(row),
            "same": 1,
            "weight": 1 + row % 3 / 2,
            "times": 1 + row % 2,
            "amount": risk.round(4) * 100,
            "class": np.array(["low", "mid", "high"])[np.digitize(risk, [1.1, 1.6])],
            "y": np.where(risk > 1.5, "yes", "no"),
        }
    )
