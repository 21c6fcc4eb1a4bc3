import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier

from pdsplit import datasets
from tests.helpers import odd_names_frame


@pytest.mark.parametrize("criterion", ["info_gain", "gain_ratio", "gini_gain"])
def test_the_textbook_tree(criterion):
    frame = datasets.buy_computer().assign(id=list("abcdefghijklmn"))
    root = frame.split.tree("buy_computer", criterion=criterion)
    below = {label: node.feature for label, node in root.children.items()}
    assert root.feature == "age"
    assert below == {"youth": "student", "middle_aged": None, "senior": "credit_rating"}
    assert root.children["youth"].counts.to_dict() == {"no": 3, "yes": 2}
    assert "|   student = yes: yes (2 of 2)" in str(root)


def leaves(node):
    if not node.children:
        return [node.counts.tolist()]
    return [leaf for child in node.children.values() for leaf in leaves(child)]


@pytest.mark.parametrize(("ours", "theirs"), [("info_gain", "entropy"), ("gini_gain", "gini")])
def test_numbers_split_as_in_scikit_learn(ours, theirs):
    x, y = load_wine(return_X_y=True, as_frame=True)
    model = DecisionTreeClassifier(criterion=theirs, max_depth=2, random_state=0).fit(x, y)
    expected = pd.crosstab(model.apply(x), y).to_numpy().tolist()
    assert leaves(x.split.tree(y, criterion=ours, depth=2)) == expected


def test_a_random_postcode_does_not_win_on_its_levels():
    loans = datasets.loans(4000)[["postcode", "age", "credit_score", "default"]]
    assert loans.split.info_gain("postcode") > loans.split.info_gain("credit_score")
    assert loans.split.tree(depth=1).feature == "credit_score"


def test_counts_equal_repeated_rows():
    days = datasets.weather()
    summed = days.value_counts().reset_index()
    assert str(summed.split.tree(counts="count")) == str(days.split.tree())


def test_depth():
    assert datasets.weather().split.tree(depth=0).children == {}
    with pytest.raises(ValueError, match="depth must be"):
        datasets.weather().split.tree(depth=-1)


def test_names_stay_text():
    html = odd_names_frame().split.tree(features=["</script><b>"])._repr_html_()
    assert "&lt;/script&gt;" in html
    assert "</script>" not in html
    assert np.array_equal(odd_names_frame().split.tree(depth=2).counts, [110, 90])


def test_rare_levels_share_a_branch(read):
    men = read("titanic").split.tree("Survived", depth=2).children["male"]
    assert len(men.children) <= 3
