"""The CRF against enumeration of every tag sequence, and against pytorch-crf."""

import re
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchcrf import CRF

from hanmed.tagging.decoding import Decoder
from hanmed.tagging.lattice import Lattice, Posterior
from hanmed.tagging.tags import legal_transitions, span_tags, spans_of
from hanmed.training.crf import Crf

TAGS = 9
LETTERS = "OBIESbies"


def legal_paths(length):
    """By the definition of BIOES, not by the code under test."""
    paths = product(range(TAGS), repeat=length)
    return [path for path in paths if re.fullmatch("(O|S|BI*E|s|bi*e)*", "".join(LETTERS[t] for t in path))]


def path_score(path, emissions, transitions):
    tags = [0, *path, 0]
    return emissions[range(len(path)), list(path)].sum() + transitions[tags[:-1], tags[1:]].sum()


def random_crf(seed):
    torch.manual_seed(seed)
    crf = Crf(TAGS)
    torch.nn.init.normal_(crf.transitions)
    return crf


def one_hot(tags):
    return torch.nn.functional.one_hot(torch.tensor(tags), TAGS).bool()


@pytest.mark.parametrize("seed", range(3))
def test_likelihood_and_gradients_match_enumeration(seed):
    crf, lengths = random_crf(seed), np.array([3, 1, 4])
    emissions = torch.randn(8, TAGS, requires_grad=True)
    allowed = one_hot([1, 3, 0, 8, 0, 5, 6, 7])
    allowed[4] = True  # left open
    allowed[:2, 0] = True  # an optional entity
    weights = torch.tensor([1.0, 0.5, 2.0])

    expected = []
    for scores, may in zip(emissions.split([3, 1, 4]), allowed.split([3, 1, 4]), strict=True):
        paths = legal_paths(len(scores))
        every = torch.stack([path_score(path, scores, crf.transitions) for path in paths])
        gold = [bool(may[range(len(path)), list(path)].all()) for path in paths]
        expected.append(every.logsumexp(0) - every[gold].logsumexp(0))
    expected, found = torch.stack(expected), crf(emissions, allowed, lengths)

    torch.testing.assert_close(found, expected)
    inputs = [emissions, crf.transitions]
    torch.testing.assert_close(
        torch.autograd.grad(found @ weights, inputs), torch.autograd.grad(expected @ weights, inputs)
    )


@pytest.mark.parametrize("seed", range(10))
def test_best_path_and_span_probabilities_match_enumeration(seed):
    random = np.random.default_rng(seed)
    transitions = random.normal(size=(TAGS, TAGS)).astype("f4")
    windows = [2 * random.normal(size=(length, TAGS)).astype("f4") for length in (4, 1, 3)]
    for emissions, spans in zip(windows, Decoder("xy", transitions)(windows), strict=True):
        paths = legal_paths(len(emissions))
        weights = np.exp([path_score(path, emissions, transitions) for path in paths])
        best = [0] * len(emissions)
        for start, end, label, score in spans:
            best[start:end] = span_tags("xy".index(label), end - start)
            having = [list(path[start:end]) == best[start:end] for path in paths]
            assert score == pytest.approx(weights[having].sum() / weights.sum(), abs=2e-3)
        assert tuple(best) == paths[weights.argmax()]


def test_agrees_with_pytorch_crf():
    crf, lengths = random_crf(0), np.array([40, 7, 23])
    oracle = CRF(TAGS, batch_first=True)
    transitions = crf.transitions.detach().masked_fill(~crf.legal, -1e4)
    oracle.load_state_dict(
        {"transitions": transitions, "start_transitions": transitions[0], "end_transitions": transitions[:, 0]}
    )
    emissions = torch.randn(3, 40, TAGS)
    mask = torch.arange(40) < torch.tensor(lengths)[:, None]

    path = Lattice(lengths).best_path(emissions[mask].numpy(), transitions.numpy())
    assert path.tolist() == [tag for tags in oracle.decode(emissions, mask) for tag in tags]

    tags = torch.zeros(3, 40, dtype=torch.int64).masked_scatter(mask, torch.from_numpy(path))
    other = torch.randn(3, 40, TAGS)
    torch.testing.assert_close(
        crf(other[mask], one_hot(path.tolist()), lengths), -oracle(other, tags, mask, reduction="none")
    )


@given(st.integers(0, 10**6), st.floats(0, 14), st.sampled_from([0.0, 1.5]))
def test_skipping_settled_positions_changes_no_span(seed, outside, penalty):
    random = np.random.default_rng(seed)
    transitions = random.normal(size=(TAGS, TAGS)).astype("f4")
    emissions = 2 * random.normal(size=(200, TAGS)).astype("f4")
    emissions[:, 0] += outside * random.choice([0, 2], 200, p=[0.2, 0.8])
    [spans] = Decoder("xy", transitions, penalty)([emissions])

    lattice, legal = Lattice(np.array([200])), np.where(legal_transitions(TAGS), transitions, -np.inf)
    path = lattice.best_path(emissions - penalty * np.eye(TAGS)[0], legal)
    starts, ends, labels = spans_of(path)
    assert [span[:3] for span in spans] == list(zip(starts, ends, ["xy"[n] for n in labels], strict=True))
    exact = Posterior(lattice, emissions, legal).span_probabilities(path, starts, ends)
    assert [span.score for span in spans] == pytest.approx(exact, abs=5e-3)


def test_half_precision_and_long_confident_input_stay_finite():
    crf = random_crf(0)
    emissions = (30 * torch.randn(3000, TAGS)).bfloat16().requires_grad_()
    loss = crf(emissions, one_hot([0] * 3000), np.array([3000]))
    loss.backward()
    assert loss.dtype == torch.float32
    assert loss.isfinite() and emissions.grad.isfinite().all() and crf.transitions.grad.isfinite().all()
