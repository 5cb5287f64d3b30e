#!/usr/bin/env python3
"""Teaches a small network where a ball is, from pictures that never leave the GPU. Without CUDA it runs on the CPU."""

import argparse

import farview
import torch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--worlds", type=int, default=256)
parser.add_argument("--steps", type=int, default=600)
args = parser.parse_args()
device = "cuda" if torch.cuda.is_available() else "cpu"

scene = farview.Scene()
scene.add_mesh("table", farview.Mesh.plane(), farview.Material((0.4, 0.4, 0.4)), scale=4)
scene.add_mesh("ball", farview.Mesh.sphere(), farview.Material((0.9, 0.2, 0.05)), scale=0.2)
scene.add_mesh("clutter", farview.Mesh.box(), scale=0.2)
scene.add_light("sun", "sun", 3000, position=(1, 3, 2), look_at=(0, 0, 0))
scene.add_camera("camera", position=(0, 1.3, 1.1), look_at=(0, 0, 0))
batch = farview.Batch(scene, args.worlds, bodies=["ball", "clutter"], size=(64, 64))

layers = []
for inputs, outputs in [(3, 16), (16, 32), (32, 64), (64, 64)]:
    layers += [torch.nn.Conv2d(inputs, outputs, 3, stride=2, padding=1), torch.nn.BatchNorm2d(outputs), torch.nn.ReLU()]
network = torch.nn.Sequential(*layers, torch.nn.Flatten(), torch.nn.Linear(64 * 4 * 4, 2)).to(device)
optimizer = torch.optim.Adam(network.parameters())
schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=args.steps)

# Each pose is x, y, z and a quaternion x, y, z, w. Both bodies lie on the table, anywhere in a square metre.
poses = torch.tensor([0, 0.1, 0, 0, 0, 0, 1.0], device=device).repeat(args.worlds, 2, 1)
for step in range(args.steps):
    poses[..., [0, 2]] = torch.rand(args.worlds, 2, 2, device=device) - 0.5
    color = torch.from_dlpack(batch.render(poses).color)  # [worlds, cameras, height, width, 4]
    guess = network(color[:, 0, :, :, :3].permute(0, 3, 1, 2) / 255)
    error = (guess - poses[:, 0, [0, 2]]).norm(dim=-1).mean()
    optimizer.zero_grad()
    error.backward()
    optimizer.step()
    schedule.step()
    if step % 100 == 0 or step == args.steps - 1:
        print(f"step {step}: the guess is {error.item() * 1000:.0f} mm off")
