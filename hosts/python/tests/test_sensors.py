"""Lenses and calibration against OpenCV itself, and lidars against their formula."""

import cv2
import farview
import numpy as np
import pytest

K = np.array([[60.0, 0, 46.5], [0, 58, 33], [0, 0, 1]])
WALL = 2.0


def wall_scene() -> farview.Scene:
    """A wall that faces the camera, and whose red and green are its own x and y."""
    scene = farview.Scene()
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    wall = farview.Mesh(
        np.c_[corners * 20, np.full(4, -WALL)], [(0, 1, 2), (0, 2, 3)], colors=np.c_[(corners + 1) / 2, np.ones(4)]
    )
    scene.add_mesh("wall", wall, farview.Material((1, 1, 1), unlit=True))
    scene.add_camera("camera", intrinsics=K[[0, 1, 0, 1], [0, 1, 2, 2]])
    return scene


def project(points: np.ndarray, coefficients: list[float], fisheye: bool) -> np.ndarray:
    function = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    return function(points.reshape(-1, 1, 3), np.zeros(3), np.zeros(3), K, np.array(coefficients))[0].reshape(
        *points.shape[:-1], 2
    )


@pytest.mark.parametrize(
    ("coefficients", "fisheye"),
    [
        ([-0.2, 0.05, 0.01, -0.015], False),
        ([0.1, -0.02, 0.002, 0.003, 0.01], False),
        ([0.3, 0.1, 0.01, 0.02, 0.01, 0.5, 0.1, 0.02, 0.01, -0.002, -0.02, 0.003], False),
        ([0.05, -0.02, 0.01, -0.002], True),
    ],
)
def test_opencv_projects_what_a_pixel_shows_back_to_that_pixel(coefficients: list[float], fisheye: bool) -> None:
    # Depths in a turned wall tell where each ray goes: two turns give both of its slopes.
    batch = farview.Batch(
        wall_scene(),
        3,
        ["wall"],
        size=(96, 64),
        outputs=("depth", "radiance", "flow"),
        lens=farview.Lens(coefficients, fisheye=fisheye),
        validate=True,
    )
    angle = 0.2
    poses = np.zeros((3, 1, 7))
    poses[..., 6] = 1
    poses[0, 0, 3:] = 0, np.sin(angle / 2), 0, np.cos(angle / 2)
    poses[1, 0, 3:] = np.sin(angle / 2), 0, 0, np.cos(angle / 2)
    pictures = batch.render(poses)
    slopes = (np.cos(angle) - WALL / pictures.depth[:2, 0].astype(float)) / np.sin(angle)
    points = np.stack([*slopes, np.ones((64, 96))], -1) * WALL
    pixels = np.stack(np.meshgrid(np.arange(96), np.arange(64)), -1)
    assert np.abs(project(points, coefficients, fisheye) - pixels).max() < 0.01

    radiance = pictures.radiance[2, 0]
    assert np.abs((radiance[..., :2] / radiance[..., 2:] * 2 - 1) * (20, -20) - points[..., :2]).max() < 0.06

    poses[2, 0, 0] = 0.1
    expected = pixels - project(points - (0.1, 0, 0), coefficients, fisheye)
    assert np.abs(batch.render(poses).flow[2, 0] - expected).max() < 0.01


def test_opencv_puts_an_objects_corners_on_the_sides_of_its_box(yard: farview.Scene) -> None:
    picture = farview.render(yard, (96, 64), ("boxes", "poses", "intrinsics", "extrinsics"), validate=True)
    label = [picture.names[number] for number in picture.labels].index("cube")
    corners = np.array(np.meshgrid(*[(-0.5, 0.5)] * 3)).reshape(3, -1).T.copy()
    for transform, points in ((picture.poses[label], corners), (picture.extrinsics, corners + (0, 0.5, 0))):
        transform = transform.astype(float)
        pixels = cv2.projectPoints(
            points, cv2.Rodrigues(transform[:3, :3])[0], transform[:3, 3].copy(), picture.intrinsics.astype(float), None
        )[0][:, 0]
        left, top, width, height, _, share = picture.boxes[label]
        assert np.allclose([*pixels.min(0), *pixels.max(0)], [left, top, left + width - 1, top + height - 1], atol=1.5)
        assert share == 1


def test_a_lidar_measures_the_distance_to_a_wall() -> None:
    angles = np.radians(np.arange(-75, 180, 15))
    directions = np.stack([np.sin(angles), 0 * angles, -np.cos(angles)], -1)
    ranges = farview.render(
        wall_scene(), (96, 64), "ranges", lidars={"camera": farview.Lidar(directions)}, validate=True
    ).ranges
    assert np.allclose(ranges, np.where(angles < 1.5, WALL / np.cos(angles), np.inf), atol=1e-4)
