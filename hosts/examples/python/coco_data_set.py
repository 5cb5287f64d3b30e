#!/usr/bin/env python3
"""Writes pictures of random boxes and balls, with their boxes and masks in COCO's format. It needs Pillow."""

import argparse
import json
from pathlib import Path
from typing import Any

import farview
import numpy as np
from numpy.typing import NDArray
from PIL import Image

CATEGORIES = {"box": farview.Mesh.box(), "ball": farview.Mesh.sphere()}
OBJECTS = [f"object{index}" for index in range(6)]
WIDTH, HEIGHT = 320, 240
MIN_VISIBLE_SHARE = 0.1

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--steps", type=int, default=4)
parser.add_argument("--worlds", type=int, default=16, help="the pictures in each step")
args = parser.parse_args()
args.folder.mkdir(parents=True, exist_ok=True)
random = np.random.default_rng(0)

scene = farview.Scene()
scene.add_mesh("floor", farview.Mesh.plane(), farview.Material(roughness=0.9), scale=30, shadows=False)
for name in OBJECTS:
    scene.add_mesh(name, farview.Mesh.box())
scene.add_light("sun", "sun", 3000, position=(1, 3, 2), look_at=(0, 0, 0))
scene.add_light("sky", "ambient", 300)
scene.add_camera("camera", fov=45, position=(0, 1.5, 2.2), look_at=(0, 0.1, 0))
batch = farview.Batch(
    scene,
    args.worlds,
    bodies=[*OBJECTS, "floor", "sun"],
    size=(WIDTH, HEIGHT),
    outputs=("color", "ids", "boxes"),
    meshes=list(CATEGORIES.values()),
    labelled=OBJECTS,
    aa="taa",
    samples=4,
    ao=0.3,
)


def randomise() -> tuple[NDArray[Any], NDArray[Any]]:
    """Gives each world new values. Returns the poses, and each object's category."""
    count = len(OBJECTS)
    shape = (args.worlds, count)
    kinds = random.integers(len(CATEGORIES), size=shape)
    sizes = random.uniform(0.2, 0.4, shape)
    # NaN leaves the floor and the sun what the scene gives them.
    others = np.full((args.worlds, 2), np.nan)
    batch.set(
        mesh=np.c_[kinds, others],
        scale=np.c_[sizes, others][..., None],
        color=random.uniform(0.05, 0.9, (args.worlds, count + 2, 3)),
        roughness=random.uniform(0.2, 1, (args.worlds, count + 2)),
        light_intensity=random.uniform((1000, 150), (4000, 500), (args.worlds, 2)),
    )

    poses = np.tile(scene.poses(batch.bodies), (args.worlds, 1, 1))
    # Each object gets a cell of its own in a grid of 4 by 4, so that none passes through another.
    cells = random.random((args.worlds, 16)).argsort()[:, :count]
    poses[:, :count, :3] = np.stack([(cells % 4 - 1.5) * 0.55, sizes / 2, (cells // 4 - 1.5) * 0.55], -1)
    poses[:, :count, [4, 6]] = random.normal(size=(*shape, 2))
    poses[:, -1, 3:] += random.normal(0, 0.15, (args.worlds, 4))
    return poses, kinds


def run_lengths(mask: NDArray[Any]) -> dict[str, Any]:
    """COCO's uncompressed encoding: column by column, starting with the pixels that are not set."""
    edges = np.flatnonzero(np.diff(mask.T.ravel(), prepend=False))
    return {"size": list(mask.shape), "counts": np.diff([0, *edges, mask.size]).tolist()}


images: list[dict[str, Any]] = []
annotations: list[dict[str, Any]] = []
for _ in range(args.steps):
    poses, kinds = randomise()
    pictures = batch.render(poses)
    for world in range(args.worlds):
        image_id = len(images) + 1
        images.append({"id": image_id, "file_name": f"{image_id:06}.png", "width": WIDTH, "height": HEIGHT})
        Image.fromarray(pictures.color[world, 0, ..., :3]).save(args.folder / images[-1]["file_name"])
        for label, (*box, area, share) in zip(batch.labels, pictures.boxes[world, 0].tolist()):
            if share >= MIN_VISIBLE_SHARE:
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": image_id,
                        "category_id": int(kinds[world, OBJECTS.index(batch.names[label])]) + 1,
                        "bbox": box,
                        "area": area,
                        "iscrowd": 0,
                        "segmentation": run_lengths(pictures.ids[world, 0] == label),
                    }
                )

categories = [{"id": number, "name": name} for number, name in enumerate(CATEGORIES, 1)]
data_set = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
(args.folder / "annotations.json").write_text(json.dumps(data_set))
print(f"{len(images)} pictures and {len(annotations)} objects are in {args.folder}")
