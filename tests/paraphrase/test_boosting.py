"""Trees rebuilt from their predictions."""

import numpy as np
import pytest

from wordcost.paraphrase.validation.boosting import rebuild_tree
from wordcost.paraphrase.validation.classifiers import Trees


@pytest.mark.parametrize("amounts", [[1, 2, 3, 4], [1, 2, 2, 1], [5, 5, 5, 5]])
def test_a_rebuilt_tree_adds_the_same_amounts_even_if_leaves_tie(amounts):
    values = (1000 + np.random.default_rng(0).random((200, 3))).astype(np.float32)
    added = np.array(amounts)[2 * (values[:, 0] > 1000.5) + (values[:, 2] > 1000.3)] / 10
    feature, value, skip = map(list, zip(*rebuild_tree(values, added), strict=True))
    trees = Trees(features=list("abc"), bias=0, roots=[0], feature=feature, value=value, skip=skip)
    assert trees.probabilities(dict(zip("abc", values.T, strict=True))) == pytest.approx(1 / (1 + np.exp(-added)))
