import numpy as np
import pytest

from models.embeddings.embedding import Embedding

USERS, ITEMS = np.array([[1.0, 2.0], [0.0, 0.0]]), np.array([[4.0, 6.0], [1.0, 0.5]])
PAIRS = np.array([0, 0, 1]), np.array([0, 1, 1])


def embedding(model, **weights):
    return Embedding(
        model, USERS, ITEMS, 0 * USERS, 0 * ITEMS, {name: np.array(value) for name, value in weights.items()}
    )


def test_deepmf_is_the_dot_product_clipped_to_the_scale():
    model = embedding("deepmf", scale=[1, 5])
    assert model.score(*PAIRS).tolist() == [16, 2, 0]
    assert model.predict(*PAIRS).tolist() == [5, 2, 1]


def test_published_is_the_distance_from_the_origin_of_the_scale():
    assert embedding("published", origin=[-2]).predict(*PAIRS) == pytest.approx([3, -0.5, 1.25**0.5 - 2])


def test_ncf_rectifies_its_hidden_layers_only():
    model = embedding("ncf", kernel0=[[1], [0], [0], [0]], bias0=[-0.5], kernel1=[[-4]], bias1=[1])
    assert model.predict(*PAIRS).tolist() == [-1, -1, 1]


def test_blocks_join_up_and_no_pairs_give_no_predictions(monkeypatch):
    monkeypatch.setattr("models.embeddings.embedding.BLOCK", 2)
    assert embedding("deepmf").predict(*PAIRS).tolist() == [16, 2, 0]
    assert embedding("deepmf").predict(PAIRS[0][:0], PAIRS[1][:0]).shape == (0,)
