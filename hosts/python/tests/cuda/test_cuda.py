"""CUDA both ways. These need an NVIDIA card, PyTorch, JAX and CuPy, so they run only by name:

pytest hosts/python/tests/cuda
"""

import gc
import os
from pathlib import Path

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import cupy
import farview
import jax
import numpy as np
import pytest
import torch

WORLDS = 256
OUTPUTS = ("color", "depth", "ids")
LIBRARIES = {
    "torch": (
        lambda array: torch.as_tensor(array, device="cuda"),
        lambda picture: torch.from_dlpack(picture).cpu().numpy(),
    ),
    "jax": (jax.numpy.asarray, lambda picture: np.asarray(jax.dlpack.from_dlpack(picture))),
    "cupy": (cupy.asarray, lambda picture: cupy.from_dlpack(picture).get()),
}


@pytest.fixture
def batch(yard: farview.Scene) -> farview.Batch:
    return farview.Batch(yard, WORLDS, ["cube"], size=(64, 64), outputs=OUTPUTS, validate=True)


def scattered(seed: int) -> np.ndarray:
    random = np.random.default_rng(seed)
    return np.concatenate([random.uniform(-1, 1, (WORLDS, 1, 3)), random.normal(size=(WORLDS, 1, 4))], -1).astype(
        np.float32
    )


def keep_busy() -> None:
    """Queues some tens of milliseconds of work on the current stream."""
    torch.cuda._sleep(50_000_000)


@pytest.mark.parametrize("library", LIBRARIES)
def test_pictures_on_the_gpu_are_those_on_the_host(batch: farview.Batch, library: str) -> None:
    to_gpu, to_host = LIBRARIES[library]
    for seed in range(3):
        expected = batch.render(scattered(seed))
        pictures = batch.render(to_gpu(scattered(seed)))
        assert all(np.array_equal(to_host(pictures[name]), expected[name]) for name in OUTPUTS)
    batch.set(color=to_gpu(np.full((WORLDS, 1, 3), 0.5, np.float32)), worlds=to_gpu(np.arange(WORLDS, dtype=np.int32)))
    assert not np.array_equal(batch.render(scattered(seed)).color, expected.color)


def test_poses_may_be_doubles_slices_or_part_of_a_graph(batch: farview.Batch) -> None:
    expected = batch.render(scattered(0)).depth
    poses = torch.as_tensor(scattered(0), device="cuda")
    for given in (poses.double(), torch.cat([poses, poses], -1)[..., :7], poses.clone().requires_grad_()):
        assert np.array_equal(batch.render(given).depth.numpy(), expected)
    with pytest.raises(ValueError, match="float32 or float64"):
        batch.render(poses.half())
    with pytest.raises(ValueError, match=r"shape \[256, 1, 7\]"):
        batch.render(poses[:5])


def test_poses_are_read_only_after_a_busy_stream_has_written_them(batch: farview.Batch) -> None:
    with torch.cuda.stream(torch.cuda.Stream()):
        poses = torch.zeros(WORLDS, 1, 7, device="cuda")
        for seed in range(5):
            wanted = torch.as_tensor(scattered(seed), device="cuda")
            keep_busy()
            poses.copy_(wanted)
            assert np.array_equal(batch.render(poses).depth.numpy(), batch.render(scattered(seed)).depth)


def test_a_dropped_picture_is_not_reused_while_a_busy_stream_still_reads_it(batch: farview.Batch) -> None:
    poses = [torch.as_tensor(scattered(seed), device="cuda") for seed in range(6)]
    stream = torch.cuda.Stream()
    copies = []
    places = set()
    for step in poses:
        picture = batch.render(step).depth
        with torch.cuda.stream(stream):
            depth = torch.from_dlpack(picture)
            places.add(depth.data_ptr())
            keep_busy()
            copies.append(depth.clone())
        del picture, depth
    stream.synchronize()
    assert len(places) <= 3
    assert all(np.array_equal(copy.cpu(), batch.render(scattered(seed)).depth) for seed, copy in enumerate(copies))


def test_a_stream_reads_a_picture_only_once_it_is_drawn(yard: farview.Scene) -> None:
    slow = farview.Batch(yard, WORLDS, ["cube"], size=(256, 256), outputs=["depth", "color"], aa="taa", samples=8)
    for seed in range(4):
        expected = slow.render(scattered(seed)).color
        with torch.cuda.stream(torch.cuda.Stream()):
            poses = torch.as_tensor(scattered(seed), device="cuda")
            picture = slow.render(poses).color
            poses.zero_()
            assert np.array_equal(torch.from_dlpack(picture).clone().cpu(), expected)


def test_a_held_tensor_outlasts_later_steps_and_its_batch(yard: farview.Scene) -> None:
    batch = farview.Batch(yard, WORLDS, ["cube"], validate=True, device="cuda:0")
    held = torch.from_dlpack(batch.render(cupy.asarray(scattered(0))).color)
    copy = held.clone()
    for seed in range(1, 12):
        batch.render(cupy.asarray(scattered(seed)))
    del batch
    gc.collect()
    assert torch.equal(held, copy)


def test_making_and_dropping_batches_leaves_the_cards_memory_level(yard: farview.Scene) -> None:
    poses = torch.as_tensor(scattered(0)[:8], device="cuda")
    free = []
    for _ in range(100):
        farview.Batch(yard, 8, ["cube"], validate=True).render(poses)
        free.append(torch.cuda.mem_get_info()[0])
    assert free[-1] >= free[10]


def test_joints_in_a_cuda_tensor_give_pictures_on_the_gpu() -> None:
    scene = farview.load(Path(__file__).parents[4] / "tests/fixtures/arm.urdf")
    batch = farview.Batch(scene, WORLDS, joints="all", size=(64, 64), outputs=OUTPUTS, validate=True)
    values = torch.rand(WORLDS, 3, device="cuda")
    on_gpu = torch.from_dlpack(batch.render(joints=values).ids)
    assert on_gpu.is_cuda and not torch.equal(on_gpu[0], on_gpu[1])
    assert np.array_equal(on_gpu.cpu().numpy(), batch.render(joints=values.cpu().numpy()).ids)
