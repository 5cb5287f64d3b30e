"""The example that needs no PyTorch."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from pycocotools import mask
from pycocotools.coco import COCO

EXAMPLES = Path(__file__).parents[2] / "examples/python"


def test_pycocotools_reads_the_data_set_and_finds_the_same_boxes(tmp_path: Path) -> None:
    command = [sys.executable, EXAMPLES / "coco_data_set.py", tmp_path, "--steps", "1", "--worlds", "2"]
    validated = {**os.environ, "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LAYER_VALIDATE_SYNC": "1"}
    done = subprocess.run(command, env=validated, capture_output=True, text=True, check=True)
    assert "Validation" not in done.stdout + done.stderr
    coco = COCO(tmp_path / "annotations.json")
    assert len(coco.imgs) == 2 and len(coco.anns) > 6
    for annotation in coco.anns.values():
        encoded = coco.annToRLE(annotation)
        assert np.array_equal(mask.toBbox(encoded), annotation["bbox"]) and mask.area(encoded) == annotation["area"]
