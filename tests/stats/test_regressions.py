import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from manyfolk.core.errors import RunStopped
from manyfolk.people.attributes import Attribute
from manyfolk.stats import multilevel
from manyfolk.stats.contrasts import Contrasts
from manyfolk.stats.design_matrix import DesignMatrix
from manyfolk.stats.gaussian_process import GaussianProcess


def fit(columns, answers, weights, contrasts):
    """With a standard normal prior on every coefficient."""
    rows, zeros = np.zeros((len(columns), len(contrasts.spreads))), np.zeros((len(contrasts.spreads), 3))
    design = DesignMatrix(sparse.csr_array(columns), np.eye(3), rows[:, :, None][:, :, :0])
    data = multilevel.FitData(design, rows, answers, weights, contrasts.basis)
    return multilevel.fit(data, multilevel.Prior(zeros, zeros + 1, np.zeros(3, int)))


def sample(options, rows=80):
    stream = np.random.default_rng(0)
    columns = stream.normal(size=(rows, 3))
    chances = softmax(columns @ stream.normal(size=(3, options)), axis=1)
    return columns, stream.multinomial(1, chances).astype(float)


def test_with_a_fixed_prior_it_is_ridge_logistic_regression():
    columns, answers = sample(2)
    ours = fit(columns, answers, np.ones(80), Contrasts.of(2, ordered=False))
    theirs = LogisticRegression(fit_intercept=False, tol=1e-8).fit(columns, answers[:, 0])
    assert ours.mean == pytest.approx(theirs.coef_, abs=1e-3)


def test_leave_one_out_agrees_with_refitting():
    columns, answers = sample(4)
    contrasts = Contrasts.of(4, ordered=True).decoupled(answers.mean(axis=0))
    whole = fit(columns, answers, np.ones(80), contrasts)
    for row in range(5):
        without = fit(columns, answers, (np.arange(80) != row) * 1.0, contrasts)
        assert whole.left_out[row] == pytest.approx(softmax(contrasts.basis @ without.mean @ columns[row]), abs=1e-2)


def test_a_fit_that_has_not_converged_gives_no_estimate(monkeypatch):
    monkeypatch.setattr(multilevel, "MOST_STEPS", 2)
    with pytest.raises(RunStopped, match="has not converged"):
        fit(*sample(4), np.ones(80), Contrasts.of(4, ordered=False))


@pytest.fixture
def process():
    stream = np.random.default_rng(1)
    attributes = [
        Attribute("a", tuple("wxyz"), np.arange(4.0)),
        Attribute("b", tuple("xyz")),
        Attribute("c", ("0", "1")),
    ]
    codes, targets = stream.integers(0, [5, 3, 2], (30, 3)), stream.normal(size=(30, 2))
    return GaussianProcess(attributes, codes, targets), codes, targets


def test_the_gradient_of_the_marginal_likelihood_is_right(process):
    process, codes, targets = process
    logs, pairs = np.linspace(-2, 0, 8), process._pairwise(codes)
    numeric = approx_fprime(logs, lambda at: process._loss(at, pairs, targets)[0], 1e-6)
    assert process._loss(logs, pairs, targets)[1] == pytest.approx(numeric, abs=1e-3)


def test_crossed_predictions_equal_plain_ones(process):
    process, codes, _ = process
    crossed = process.predict_crossed(codes[:, :2], np.array([[0], [1]]))
    assert crossed[np.arange(30), codes[:, 2]] == pytest.approx(process.predict(codes), abs=1e-4)
