//! Where a ray crosses a square, a cube or a ball.

use super::eye::Ray;
use farview::{
    PrimitiveShape,
    glam::{DAffine3, DVec3},
};

/// The ideal forms of the built-in shapes, which are one metre across and centred on their frames.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// It faces +Y.
    Square,
    Cube,
    Ball,
}

#[derive(Clone, Copy)]
pub struct Crossing {
    /// The ray's parameter.
    pub t: f64,
    /// The point in the shape's own frame.
    pub local: DVec3,
    /// The unit normal of the shape's front, in the ray's frame.
    pub normal: DVec3,
    /// Which of a cube's faces it is on.
    pub face: u64,
}

impl Shape {
    pub fn primitive(self) -> PrimitiveShape {
        match self {
            Self::Square => PrimitiveShape::Plane,
            Self::Cube => PrimitiveShape::Cube,
            Self::Ball => PrimitiveShape::Sphere,
        }
    }

    /// The crossings beyond the ray's near distance, nearest first. `to_local` leads into the shape's frame.
    pub fn crossings(self, ray: &Ray, to_local: &DAffine3) -> impl Iterator<Item = Crossing> {
        let origin = to_local.transform_point3(ray.origin);
        let direction = to_local.transform_vector3(ray.direction);
        let parameters = match self {
            Self::Square => through_square(origin, direction),
            Self::Cube => through_cube(origin, direction),
            Self::Ball => through_ball(origin, direction),
        };
        parameters.into_iter().flatten().filter(|&t| t >= ray.near).map(move |t| {
            let local = origin + direction * t;
            let axis = local.abs().max_position();
            let (normal, face) = match self {
                Self::Square => (DVec3::Y, 0),
                Self::Cube => (DVec3::AXES[axis] * local[axis].signum(), axis as u64),
                Self::Ball => (local, 0),
            };
            Crossing { t, local, normal: (to_local.matrix3.transpose() * normal).normalize(), face }
        })
    }
}

fn through_square(origin: DVec3, direction: DVec3) -> [Option<f64>; 2] {
    let t = -origin.y / direction.y;
    let is_inside = (origin.x + direction.x * t).abs() <= 0.5 && (origin.z + direction.z * t).abs() <= 0.5;
    [is_inside.then_some(t), None]
}

fn through_cube(origin: DVec3, direction: DVec3) -> [Option<f64>; 2] {
    let low = (-0.5 - origin) / direction;
    let high = (0.5 - origin) / direction;
    let entry = low.min(high).max_element();
    let exit = low.max(high).min_element();
    if entry < exit { [Some(entry), Some(exit)] } else { [None; 2] }
}

fn through_ball(origin: DVec3, direction: DVec3) -> [Option<f64>; 2] {
    let middle = -origin.dot(direction) / direction.length_squared();
    let half_chord_squared = (0.25 - (origin + direction * middle).length_squared()) / direction.length_squared();
    if half_chord_squared <= 0.0 {
        return [None; 2];
    }
    [Some(middle - half_chord_squared.sqrt()), Some(middle + half_chord_squared.sqrt())]
}
