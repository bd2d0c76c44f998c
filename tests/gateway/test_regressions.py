import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from manyfolk.gateway.gaussian_process import GaussianProcess
from manyfolk.gateway.multilevel import Contrasts, Prior, fit
from manyfolk.people.attributes import Attribute


def fixed_prior(contrasts, columns):
    zeros = np.zeros((contrasts, columns), dtype=int)
    return Prior(zeros * 1.0, zeros + 1.0, zeros, zeros)


def sample(options, rows=80):
    stream = np.random.default_rng(0)
    columns = stream.normal(size=(rows, 3))
    chances = softmax(columns @ stream.normal(size=(3, options)), axis=1)
    return columns, stream.multinomial(1, chances).astype(float)


def test_with_a_fixed_prior_it_is_ridge_logistic_regression():
    columns, answers = sample(2)
    ours = fit(columns, answers, np.ones(80), Contrasts.of(2, ordered=False), fixed_prior(1, 3))
    theirs = LogisticRegression(fit_intercept=False, tol=1e-8).fit(columns, answers[:, 0])
    assert ours.mean == pytest.approx(theirs.coef_, abs=1e-3)


def test_leave_one_out_agrees_with_refitting():
    (columns, answers), contrasts = sample(4), Contrasts.of(4, ordered=True)
    whole = fit(columns, answers, np.ones(80), contrasts, fixed_prior(3, 3))
    for row in range(5):
        without = fit(columns, answers, (np.arange(80) != row) * 1.0, contrasts, fixed_prior(3, 3))
        assert whole.left_out[row] == pytest.approx(softmax(contrasts.basis @ without.mean @ columns[row]), abs=2e-3)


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
