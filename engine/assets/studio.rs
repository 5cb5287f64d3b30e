//! The built-in studio environment: a grey room with soft boxes, generated from a few numbers.

use super::{Environment, EnvironmentHandle};
use glam::{FloatExt, Vec2, Vec3};
use rayon::prelude::*;
use std::{
    f32::consts::{PI, TAU},
    sync::OnceLock,
};

const WIDTH: u32 = 512;

impl Environment {
    /// The name of the [studio](Self::studio)'s handle, by which files ask for it.
    pub const STUDIO: &str = "studio";

    /// A photographer's studio of soft boxes, with a mean of one nit. Every call gives the same asset.
    pub fn studio() -> EnvironmentHandle {
        static STUDIO: OnceLock<EnvironmentHandle> = OnceLock::new();
        STUDIO.get().cloned().unwrap_or_else(|| {
            // It is painted outside the lock. While rayon paints, this thread may steal another job that asks for the
            // studio, and that would deadlock.
            let painted = paint();
            STUDIO.get_or_init(|| EnvironmentHandle::named(Environment::STUDIO, painted)).clone()
        })
    }
}

/// A rectangle of light that faces the middle of the room.
struct SoftBox {
    toward: Vec3,
    /// The tangents of its half angles, across and up.
    half_size: Vec2,
    radiance: Vec3,
}

/// A warm key at the upper left, a cool fill at the right, a strip overhead and two rim lights behind.
const SOFT_BOXES: [SoftBox; 5] = [
    SoftBox::new(Vec3::new(-0.45, 0.7, 0.65), 0.36, 0.3, Vec3::new(14.5, 14.0, 13.2)),
    SoftBox::new(Vec3::new(0.95, 0.25, 0.3), 0.26, 0.48, Vec3::new(4.2, 4.5, 5.0)),
    SoftBox::new(Vec3::new(0.2, 1.0, -0.25), 0.6, 0.14, Vec3::splat(6.0)),
    SoftBox::new(Vec3::new(0.45, 0.3, -0.85), 0.1, 0.5, Vec3::splat(9.0)),
    SoftBox::new(Vec3::new(-0.85, 0.2, -0.5), 0.1, 0.45, Vec3::splat(6.0)),
];

impl SoftBox {
    const fn new(toward: Vec3, across: f32, up: f32, radiance: Vec3) -> Self {
        Self { toward, half_size: Vec2::new(across, up), radiance }
    }

    fn seen_along(&self, direction: Vec3) -> Vec3 {
        let ahead = self.toward.normalize();
        let right = ahead.cross(Vec3::Y).normalize();
        let on_plane =
            Vec2::new(direction.dot(right), direction.dot(right.cross(ahead))) / direction.dot(ahead).max(1e-3);
        let inside = (self.half_size - on_plane.abs()).map(|margin| smoothstep(-0.02, 0.03, margin));
        // Like real ones, it is brightest in the middle.
        let falloff = 1.0 - 0.2 * (on_plane / self.half_size).length_squared().min(2.0);
        self.radiance * inside.element_product() * falloff
    }
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A pale floor that darkens towards the walls, and walls that brighten towards the ceiling.
fn room(direction: Vec3) -> Vec3 {
    let floor = 0.2.lerp(0.5, smoothstep(0.0, 0.7, -direction.y));
    let walls = 0.36.lerp(0.6, smoothstep(0.0, 0.9, direction.y)) * (1.0 + 0.25 * direction.z);
    Vec3::splat(floor.lerp(walls, smoothstep(-0.06, 0.04, direction.y)))
}

fn paint() -> Environment {
    let pixel = |index: u32| {
        let at = (Vec2::new((index % WIDTH) as f32, (index / WIDTH) as f32) + 0.5) / WIDTH as f32 * TAU;
        let around = Vec2::from_angle(at.x - PI);
        let down = Vec2::from_angle(at.y);
        let direction = Vec3::new(around.y * down.y, down.x, -around.x * down.y);
        (room(direction) + SOFT_BOXES.iter().map(|light| light.seen_along(direction)).sum::<Vec3>()).to_array()
    };
    let pixels: Vec<_> = (0..WIDTH * WIDTH / 2).into_par_iter().map(pixel).collect();
    let studio = Environment::from_rgb(WIDTH, WIDTH / 2, &pixels).expect("there is a pixel for each place");
    let luminance = studio.mean().dot(Vec3::new(0.2126, 0.7152, 0.0722));
    studio.scaled(luminance.recip())
}
