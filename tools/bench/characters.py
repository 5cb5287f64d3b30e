"""Skinned and animated figures, for the benchmark of deformation."""

import numpy as np
from glb import Array, Glb, Json

# Each limb runs from the hips or the shoulders to its tip, and has this radius.
LIMBS = [
    ((0, 0.9, 0), (0, 1.8, 0), 0.16),
    ((0.1, 0.9, 0), (0.25, 0, 0), 0.09),
    ((-0.1, 0.9, 0), (-0.25, 0, 0), 0.09),
    ((0.1, 1.4, 0), (0.8, 1.3, 0), 0.06),
    ((-0.1, 1.4, 0), (-0.8, 1.3, 0), 0.06),
]
JOINTS_PER_LIMB, RINGS, SIDES = 4, 26, 20


def limb(index: int) -> tuple[Array, Array, Array, Array, Array]:
    """The positions, normals, triangles, joints and weights of a rounded tube."""
    start, tip, radius = np.array(LIMBS[index][0], float), np.array(LIMBS[index][1], float), LIMBS[index][2]
    along, around = np.divmod(np.arange(RINGS * SIDES), SIDES)
    share, angle = along / (RINGS - 1), around * 2 * np.pi / SIDES
    axis, forward = (tip - start) / np.linalg.norm(tip - start), np.array([0, 0, 1.0])
    normals = np.outer(np.cos(angle), forward) + np.outer(np.sin(angle), np.cross(axis, forward))
    positions = start + np.outer(share, tip - start) + normals * radius * np.sqrt(1 - (2 * share - 1) ** 8)[:, None]

    first = np.arange((RINGS - 1) * SIDES)
    beside = first - first % SIDES + (first + 1) % SIDES
    triangles = np.vstack([np.c_[first, beside, first + SIDES], np.c_[beside, beside + SIDES, first + SIDES]])

    place = np.clip(share * JOINTS_PER_LIMB - 0.5, 0, JOINTS_PER_LIMB - 1.001)
    joint, blend = index * JOINTS_PER_LIMB + place.astype(int), place % 1
    joints, weights = np.c_[joint, joint + 1, 0 * joint, 0 * joint], np.c_[1 - blend, blend, 0 * blend, 0 * blend]
    return positions, normals, triangles + index * RINGS * SIDES, joints, weights


def body(scene: Glb) -> Json:
    positions, normals, triangles, joints, weights = (np.vstack(part) for part in zip(*map(limb, range(len(LIMBS)))))
    geometry = scene.geometry((positions, normals, triangles))
    geometry["attributes"]["JOINTS_0"] = scene.array(joints.astype("<u2"), 5123, "VEC4")
    geometry["attributes"]["WEIGHTS_0"] = scene.accessor(weights)
    return geometry


def swing(scene: Glb, rng: np.random.Generator, times: Array) -> int:
    """The rotations of a joint that swings about a random axis."""
    axis, half_angles = rng.normal(size=3), 0.12 * np.sin(np.pi * times + rng.uniform(0, 7))
    return scene.accessor(np.c_[np.outer(np.sin(half_angles), axis / np.linalg.norm(axis)), np.cos(half_angles)])


def add_characters(scene: Glb, rng: np.random.Generator, count: int, half: float) -> None:
    """Figures of 5,000 triangles and 20 joints, on a square that reaches `half` from the origin."""
    geometry = body(scene)
    materials = [scene.material(rng.uniform(0.15, 0.9, 3)) for _ in range(16)]
    meshes = [scene.add("meshes", {"primitives": [{**geometry, "material": material}]}) for material in materials]
    rests = np.array([np.linspace(start, tip, JOINTS_PER_LIMB + 1)[:-1] for start, tip, _ in LIMBS])
    inverse_binds = np.tile(np.eye(4, dtype="<f4"), (len(LIMBS) * JOINTS_PER_LIMB, 1, 1))
    inverse_binds[:, 3, :3] = -rests.reshape(-1, 3)
    binds = scene.array(inverse_binds, 5126, "MAT4")

    times = np.linspace(0, 2, 17)
    clock = scene.array(times.astype("<f4"), 5126, "SCALAR", min=[0.0], max=[2.0])
    samplers = [{"input": clock, "output": swing(scene, rng, times)} for _ in range(64)]
    channels = []
    for character in range(count):
        joints = []
        for rest in rests:
            for place, step in enumerate(np.diff(rest, axis=0, prepend=np.zeros((1, 3)))):
                joints.append(scene.add("nodes", {"translation": step.tolist()}))
                if place > 0:
                    scene.doc["nodes"][joints[-2]]["children"] = [joints[-1]]
                channels.append({"sampler": int(rng.integers(64)), "target": {"node": joints[-1], "path": "rotation"}})
        scene.node(translation=rng.uniform((-half, 0, -half), (half, 0, half)), children=joints[::JOINTS_PER_LIMB])
        skin = scene.add("skins", {"joints": joints, "inverseBindMatrices": binds})
        scene.node(mesh=meshes[character % len(meshes)], skin=skin)
    scene.add("animations", {"samplers": samplers, "channels": channels})
