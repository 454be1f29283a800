import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from processing.cloak.pcadvgan import blocks, generator_file, training
from processing.cloak.pcadvgan.networks import Generator
from processing.errors import BadInput
from processing.tools import Source, Verdict
from tests.portraits import portrait


@pytest.fixture
def parts():
    pixels = torch.tensor(np.asarray(portrait().resize((128, 128)))).permute(2, 0, 1)[None].float()
    return pixels, blocks.decompose(pixels)


def test_the_fewest_components_that_hold_98_percent_are_kept(parts):
    pixels, components = parts
    singular = np.linalg.svd(pixels[0, 0, :64, 64:].numpy(), compute_uv=False)
    expected = np.argmax(singular.cumsum() >= 0.98 * singular.sum()) + 1
    assert (components.singular[1, 0] > 0).sum() == expected
    assert (blocks.merge(components.u @ components.z) - pixels).abs().mean() < 2


def test_the_generator_changes_only_the_principal_components(parts):
    _, components = parts
    noise = Generator()(components)
    assert noise.abs().sum() > 0
    assert not noise.mT[components.singular == 0].any()


@pytest.mark.parametrize(("psnr_db", "loss"), [(50, 0), (40, 0), (30, 0.25)])
def test_the_similarity_loss_is_the_papers(psnr_db, loss):
    change = torch.full((1, 3, 8, 8), 255 / 10 ** (psnr_db / 20))
    assert training.dissimilarity(change).item() == pytest.approx(loss, abs=1e-5)


def test_a_trained_generator_is_saved_and_cloaks_again_in_one_pass(cloak, save, monkeypatch):
    monkeypatch.setattr(training, "MIN_STEPS", 50)
    settings = {"method": "pcadvgan", "strength": "high"}
    trained = cloak(save(portrait()), **settings)
    generator, _ = trained.files
    assert (trained.verdict, generator.reusable_as) == (Verdict.UNVERIFIED, "generator")

    monkeypatch.delattr(training, "train")
    unseen = save(portrait().resize((300, 300)).rotate(3), "new.jpg")
    later = cloak(unseen, generator=generator.path, **settings)
    assert [file.path.name for file in later.files] == ["new.jpg"]


def test_only_our_own_generators_are_loaded(tmp_path):
    weights, path = Generator().state_dict(), tmp_path / "g.safetensors"
    ours = {"format": generator_file.FORMAT, "version": generator_file.VERSION}
    broken = weights | {"places": weights["places"] * torch.nan}
    for write, message in (
        (lambda: torch.save(weights, path), "not a generator"),
        (lambda: save_file(weights, path), "not a generator"),
        (lambda: save_file({"other": torch.ones(1)}, path, ours), "not a generator"),
        (lambda: save_file(broken, path, ours), "not a generator"),
        (lambda: save_file(weights, path, ours | {"version": "0"}), "format version 0"),
    ):
        write()
        with pytest.raises(BadInput, match=message):
            generator_file.load(Source(path, path.name))
