//! The round shapes of URDF that farview has no built-in mesh for. Their axis is Z.

use crate::assets::{Mesh, Vertex};
use glam::{Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, TAU};

const SECTORS: u32 = 64;
const CAP_STACKS: u32 = 16;

/// A radius and a height, and the normal there in the same two directions.
type ProfilePoint = (Vec2, Vec2);

/// One metre across and one metre long.
pub fn cylinder() -> Mesh {
    let top = Vec2::new(0.5, 0.5);
    let bottom = Vec2::new(0.5, -0.5);
    revolve(&[
        (top * Vec2::Y, Vec2::Y),
        (top, Vec2::Y),
        (top, Vec2::X),
        (bottom, Vec2::X),
        (bottom, Vec2::NEG_Y),
        (bottom * Vec2::Y, Vec2::NEG_Y),
    ])
}

/// `length` is between the centres of its caps.
pub fn capsule(radius: f32, length: f32) -> Mesh {
    let upper = (0..=CAP_STACKS).map(|stack| {
        let (sin, cos) = (stack as f32 / CAP_STACKS as f32 * FRAC_PI_2).sin_cos();
        (Vec2::new(sin * radius, cos * radius + length / 2.0), Vec2::new(sin, cos))
    });
    let mirror = Vec2::new(1.0, -1.0);
    let lower = upper.clone().rev().map(|(point, normal)| (point * mirror, normal * mirror));
    revolve(&Vec::from_iter(upper.chain(lower)))
}

/// The profile runs from the top of the axis to its bottom. A point that it repeats is a sharp edge.
fn revolve(profile: &[ProfilePoint]) -> Mesh {
    let mut vertices = Vec::new();
    for (ring, &(point, normal)) in profile.iter().enumerate() {
        for sector in 0..=SECTORS {
            let outwards = Vec2::from_angle((sector % SECTORS) as f32 / SECTORS as f32 * TAU);
            let turn = |flat: Vec2| Vec3::to_array(&(outwards * flat.x).extend(flat.y));
            let uv = [sector as f32 / SECTORS as f32, ring as f32 / (profile.len() - 1) as f32];
            vertices.push(Vertex { position: turn(point), normal: turn(normal), uv });
        }
    }
    let mut indices = Vec::new();
    for (ring, &[(above, _), (below, _)]) in (0..).zip(profile.array_windows()).filter(|(_, [a, b])| a.0 != b.0) {
        for upper in (0..SECTORS).map(|sector| ring * (SECTORS + 1) + sector) {
            let lower = upper + SECTORS + 1;
            indices.extend((above.x > 0.0).then_some([upper, lower, upper + 1]));
            indices.extend((below.x > 0.0).then_some([upper + 1, lower, lower + 1]));
        }
    }
    Mesh::new(&vertices, indices.as_flattened()).unwrap_or_default()
}
