"""Open a file of format version 2, which stored the evidence for verdicts and not the verdicts.

The thresholds and the wording here are those of the release that wrote it, and must not change.
"""

from typing import Any

import numpy as np

from pdsplit._utils.arrays import ratio
from pdsplit._utils.messages import percent
from pdsplit.binning.binned import Binned
from pdsplit.binning.levels import Levels
from pdsplit.binning.ranges import NO_WORDS, Ranges
from pdsplit.counting.design import Design, Filter, Target
from pdsplit.counting.sample import Sample
from pdsplit.measures.chance import q_value
from pdsplit.measures.sums import Sums
from pdsplit.reading.number_scale import NumberScale
from pdsplit.reading.spelling import Spelling
from pdsplit.reading.time_scales import DateScale, DurationScale
from pdsplit.results.result import FeatureResult, Result, ranking_of
from pdsplit.verdicts.contrast import MEAN, Contrast
from pdsplit.verdicts.evidence import chance_share

_SCALES: dict[str, Any] = {"number": NumberScale, "date": DateScale, "duration": DurationScale}
_SUMS = ("rows", "weights", "squared_weights", "target_sums")
_KEPT = (
    *("signal", "iv", "info_gain", "gain_ratio", "gini_gain", "lift", "p_value", "bins", "missing"),
    *("split_info", "gini_split", "symmetric_uncertainty", "chi2", "cramers_v", "ks", "auc"),
)


def result_of(report: dict[str, Any]) -> Result:
    """The result that the file's `report` stood for."""
    sample, saved = _sample(report), report["features"]
    scored = [each["scores"] for each in saved]
    every = {key: np.array([own[key] for own in scored], float) for key in scored[0]}
    scores = {key: every[key] for key in _KEPT if key in every}
    scores["q_value"] = q_value(every["p_value"])
    scores["chance_share"] = chance_share(every["blind_gain"], every["chance_gain"])
    features = []
    for each, q in zip(saved, scores["q_value"].tolist(), strict=True):
        binned, default = _binned(each["binned"]), _binned(each["blind"])
        verdict, reason = each["flaw"] or _judged(each, q, binned, sample.target)
        facts = each["name"], each["kind"], verdict, reason
        features.append(FeatureResult(*facts, binned, default, tuple(each["notes"]), bool(default)))
    ranking = ranking_of(features, -scores["info_gain"].round(12), -scores["signal"].round(12))
    return Result(sample, features, scores, ranking)


def _sample(report: dict[str, Any]) -> Sample:
    saved = report["target"]
    bins = _bins(saved["bins"])
    target = Target(saved["name"], bins, saved["class_of"], saved["classes"], saved["numeric"])
    filters = report.get("within", ())
    within = (Filter(each["name"], _bins(each["bins"]), each["slot"]) for each in filters)
    design = Design(target, report["weights"], report["counts"], within=tuple(within))
    notes, unlabelled = tuple(report["notes"]), report.get("unlabelled", 0.0)
    return Sample(design, report["rows"], saved["class_sizes"], notes, unlabelled)


def _binned(saved: dict[str, Any] | None) -> Binned | None:
    if saved is None:
        return None
    tally = saved["tally"]
    tables: Any = (tally.get(key) and np.array(tally[key], float) for key in _SUMS)
    return Binned(_bins(saved["bins"]), Sums(*tables))


def _bins(saved: dict[str, Any]) -> Any:
    if saved["type"] == "levels":
        rule: Any = "among numbers" if saved["spelling"] == "strays" else saved["spelling"]
        spelling = Spelling(rule, tuple(saved["kept_blanks"]))
        codes = dict(zip(saved["spellings"], saved["slots"], strict=True))
        return Levels(
            spelling, saved["names"], codes, saved["apart"], saved["numbers"], saved["spaces"]
        )
    return Ranges(
        scale=_SCALES[saved["type"]](**saved["scale"]),
        edges=tuple(map(float, saved["edges"])),
        singles={code: float(value) for code, value in saved["lone"]},
        specials=tuple(map(float, saved["specials"])),
        words=_bins(saved["words"]) if saved["words"] else NO_WORDS,
        written=saved["written"],
    )


def _judged(
    saved: dict[str, Any], q: float, binned: Binned | None, target: Target
) -> tuple[str, str]:
    found = saved["scores"]
    if binned is None or found["blind_bins"] == 1:
        only = "is missing" if found["missing"] else "falls in one bin"
        return "constant", f"Every row {only}, so it says nothing about the target."
    if q >= 0.05 and not found["big"]:
        gains = f"{found['blind_gain']:.2g} bits, where a shuffled target gives about"
        return "noise", f"It gains {gains} {found['chance_gain']:.2g} (q = {q:.2g})."
    if q < 0.05 and (leak := _leak(found, saved["threshold_leak"], target)):
        return "suspect", f"{leak}, so check that it is known before the outcome."

    seen = f"Fitting left one bin, where the default bins have a signal of {found['signal']:.2g}"
    if found["bins"] > 1:
        seen = _contrast(found, binned.sums).sentence(binned.bins, target)
    if q >= 0.05:
        return "unproven", f"{seen}, but there are too few rows to rule out chance (q = {q:.2g})."
    return ("keep", f"{seen}.") if found["big"] else ("weak", f"{seen}: real, but small.")


def _contrast(found: dict[str, float], sums: Sums) -> Contrast:
    counts, totals = sums.counts, sums.target_sums
    if totals is None or not np.isfinite(totals).all():
        high, low, which = (int(found[key]) for key in ("high_bin", "low_bin", "high_class"))
        return Contrast(high, low, which, counts.rates[high, which], counts.rates[low, which])
    usual = counts.by_bin >= min(counts.total / 100, np.sort(counts.by_bin)[-2])
    means = np.where(usual, ratio(totals, counts.by_bin), np.nan)
    high, low = int(np.nanargmax(means)), int(np.nanargmin(means))
    return Contrast(high, low, MEAN, means[high], means[low])


def _leak(found: dict[str, float], by_ranges: float, target: Target) -> str | None:
    if found["signal"] >= 0.9:
        return f"It alone explains {percent(found['signal'])} of the target's entropy"
    if found["copy"] >= 0.95:
        what = "ranges of the target" if target.numeric else "the target's classes"
        return f"Its bins are {what} under other names"
    if by_ranges:
        return (
            f"Cut into a range per class, it explains {percent(by_ranges)} of the target's entropy"
        )
    if found["pure_leak"]:
        return f"It singles out {percent(found['pure_leak'])} of one class, almost without error"
    return None
