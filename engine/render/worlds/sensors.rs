//! Turns each camera and lidar into the pinhole views that are drawn for it.
//!
//! A plain camera is one view. A lens or a lidar has a ray for each of its outputs. If those fit one pinhole picture it has
//! one *face*, and otherwise up to six, which are those of a cube and are cropped to the rays that pass through them.

use super::desc::{SensorDesc, SensorKind};
use crate::{
    Error, Result,
    assets::{Camera, Lens, Lidar, Transform},
    render::{gpu, projection::ViewProjection},
};
use glam::{DQuat, DVec2, DVec3, UVec2, Vec2};
use rayon::prelude::*;

/// Rays within about 60 degrees of the axis, each way, share one face.
const MAX_SINGLE_FACE_SLOPE: f64 = 1.75;
/// A lens's faces have this many pixels for each of its own at its centre, so that filtering them blurs little.
const OVERSAMPLING: f64 = 1.5;
const MAX_FACE_SIZE: f64 = 4096.0;
/// The pixels around a face's outermost rays.
const MARGIN: f64 = 2.0;
/// A lidar's rays are laid out in rows of this many.
const LIDAR_ROW: u32 = 64;

pub(super) struct Sensor {
    /// As a whole, at rest. For a lidar only its pose and depths count.
    pub projection: ViewProjection,
    pub lens: Option<Lens>,
    pub is_lidar: bool,
    pub faces: Vec<Face>,
    /// Empty for a plain camera.
    pub rays: Vec<gpu::SensorRay>,
    pub output_size: UVec2,
}

pub(super) struct Face {
    /// From its frame to the sensor's.
    pub turn: DQuat,
    /// At rest.
    pub projection: ViewProjection,
}

impl Sensor {
    pub fn new(desc: &SensorDesc, size: UVec2) -> Result<Self> {
        match &desc.kind {
            SensorKind::Camera(camera, lens) => {
                let projection = ViewProjection::new(*camera, desc.pose, size)?;
                let faces = vec![Face { turn: DQuat::IDENTITY, projection }];
                let plain =
                    Self { projection, lens: *lens, is_lidar: false, faces, rays: Vec::new(), output_size: size };
                match lens {
                    Some(lens) => plain.through(lens),
                    None => Ok(plain),
                }
            }
            SensorKind::Lidar(lidar) => Self::lidar(lidar, desc.pose),
        }
    }

    fn through(self, lens: &Lens) -> Result<Self> {
        let ViewProjection { focal, principal, size, is_parallel, .. } = self.projection;
        if is_parallel {
            return Err(Error::invalid("lens", "an orthographic camera cannot have one"));
        }
        let direction = |index: u32| {
            let pixel = UVec2::new(index % size.x, index / size.x).as_dvec2();
            Some(lens.ray((pixel - principal) / focal)? * DVec3::new(1.0, -1.0, -1.0))
        };
        let directions: Vec<_> = (0..size.element_product()).into_par_iter().map(direction).collect();
        // Depth is along the camera's axis.
        Ok(self.with_rays(&directions, focal.max_element() * OVERSAMPLING, |direction| -direction.z))
    }

    fn lidar(lidar: &Lidar, pose: Transform) -> Result<Self> {
        lidar.check()?;
        let camera = Camera::default().with_depth_range(lidar.near, Some(lidar.far));
        let projection = ViewProjection::new(camera, pose, UVec2::ONE)?;
        let output_size = UVec2::new(LIDAR_ROW, (lidar.directions.len() as u32).div_ceil(LIDAR_ROW));
        let directions = Vec::from_iter(lidar.directions.iter().map(|direction| direction.try_normalize()));
        let empty = Self { projection, lens: None, is_lidar: true, faces: Vec::new(), rays: Vec::new(), output_size };
        let mut sensor = empty.with_rays(&directions, lidar.resolution_degrees.to_radians().recip(), |_| 1.0);
        // No face takes the rest of the last row.
        sensor.rays.resize(
            output_size.element_product() as usize,
            gpu::SensorRay { at: Vec2::ZERO, face: gpu::NONE, scale: 0.0 },
        );
        Ok(sensor)
    }

    /// `reported` gives what the sensor reports for one metre along a unit direction.
    fn with_rays(self, directions: &[Option<DVec3>], focal: f64, reported: impl Fn(DVec3) -> f64) -> Self {
        let is_narrow =
            directions.iter().flatten().all(|ray| ray.truncate().abs().max_element() <= -ray.z * MAX_SINGLE_FACE_SLOPE);
        let axes = [DVec3::NEG_Z, DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z];
        let turns = axes.map(|axis| Transform::IDENTITY.looking_at(axis, DVec3::Y).rotation);
        // A ray's side of the cube, its slopes there, and its share along that side's axis.
        let locate = |ray: DVec3| {
            let nearest =
                (0..if is_narrow { 1 } else { 6 }).max_by(|&a, &b| axes[a].dot(ray).total_cmp(&axes[b].dot(ray)));
            let side = nearest.unwrap_or(0);
            let local = turns[side].inverse() * ray;
            (side, DVec2::new(local.x, -local.y) / -local.z, -local.z)
        };

        let mut slopes: [Option<[DVec2; 2]>; 6] = [None; 6];
        for (side, slope, _) in directions.iter().flatten().copied().map(locate) {
            let [low, high] = slopes[side].unwrap_or([slope; 2]);
            slopes[side] = Some([low.min(slope), high.max(slope)]);
        }
        if slopes == [None; 6] {
            slopes[0] = Some([DVec2::ZERO; 2]);
        }
        let mut faces = Vec::new();
        let mut face_of_side = [0; 6];
        for (side, slopes) in slopes.into_iter().enumerate() {
            face_of_side[side] = faces.len();
            faces.extend(slopes.map(|slopes| self.face(turns[side], slopes, focal)));
        }

        let describe = |direction: &Option<DVec3>| {
            let Some(ray) = *direction else {
                return gpu::SensorRay { at: Vec2::splat(gpu::NO_RAY), face: 0, scale: 0.0 };
            };
            let (side, slope, along) = locate(ray);
            let projection = &faces[face_of_side[side]].projection;
            let at = (slope * projection.focal + projection.principal).as_vec2();
            gpu::SensorRay { at, face: face_of_side[side] as u32, scale: (reported(ray) / along) as f32 }
        };
        let rays = directions.iter().map(describe).collect();
        Self { faces, rays, ..self }
    }

    fn face(&self, turn: DQuat, [low, high]: [DVec2; 2], focal: f64) -> Face {
        let focal = focal.min((MAX_FACE_SIZE - 2.0 * MARGIN - 2.0) / (high - low).max_element());
        let size = ((high - low) * focal + 2.0 * MARGIN + 1.0).ceil().as_uvec2();
        let rotation = self.projection.rotation * turn;
        let principal = MARGIN - low * focal;
        Face {
            turn,
            projection: ViewProjection { rotation, size, focal: DVec2::splat(focal), principal, ..self.projection },
        }
    }
}
