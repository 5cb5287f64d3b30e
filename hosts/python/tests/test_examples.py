"""The examples that need no PyTorch."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from pycocotools import mask
from pycocotools.coco import COCO

ROOT = Path(__file__).parents[3]


def run_validated(*arguments: str | Path) -> None:
    validated = {**os.environ, "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LAYER_VALIDATE_SYNC": "1"}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=ROOT, env=validated, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "Validation" not in done.stdout + done.stderr


def test_the_manuals_examples_pass_their_own_assertions() -> None:
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    on_host = [block for block in blocks if "import torch" not in block]
    assert len(on_host) == len(blocks) - 1
    run_validated("-c", "\n".join(on_host))


def test_pycocotools_reads_the_data_set_and_finds_the_same_boxes(tmp_path: Path) -> None:
    run_validated("hosts/examples/python/coco_data_set.py", tmp_path, "--steps", "1", "--worlds", "2")
    coco = COCO(tmp_path / "annotations.json")
    assert len(coco.imgs) == 2 and len(coco.anns) > 6
    for annotation in coco.anns.values():
        encoded = coco.annToRLE(annotation)
        assert np.array_equal(mask.toBbox(encoded), annotation["bbox"]) and mask.area(encoded) == annotation["area"]
