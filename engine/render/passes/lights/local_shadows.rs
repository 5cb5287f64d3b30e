//! Chooses which point and spot lights get shadow maps in a view, and sets up their perspective or cube map faces.

use crate::{
    render::{gpu, passes::raster_view::RasterView, projection::ViewProjection},
    settings::EffectiveRenderStack,
    snapshot::{LocalLight, Snapshot, Transform},
};
use glam::{DMat3, DQuat, DVec3, DVec4, IVec2, UVec2};

/// The largest half angle that one shadow map covers. A wider spot light uses a cube map, as a point light does.
const MAX_SINGLE_MAP_ANGLE: f32 = std::f32::consts::FRAC_PI_3;
/// The angle from the centre of a cube face to its corner, in radians: atan(sqrt(2)), rounded up.
const FACE_CORNER_ANGLE: f64 = 0.9554;

pub(super) struct LocalShadowFit<'a> {
    stack: &'a EffectiveRenderStack,
    eye: DVec3,
    /// The view's frustum planes, facing inwards and relative to `eye`.
    planes: [DVec4; 6],
}

impl<'a> LocalShadowFit<'a> {
    pub fn new(stack: &'a EffectiveRenderStack, projection: &ViewProjection) -> Self {
        let camera = RasterView::of_camera(projection, 0..projection.size.y, stack.layers);
        Self { stack, eye: projection.origin, planes: camera.planes() }
    }

    /// The shadow-casting lights whose range touches the frustum, from the brightest at the camera down.
    pub fn choose<'s>(&self, snapshot: &'s Snapshot) -> Vec<(usize, &'s LocalLight)> {
        let is_wanted = |(_, light): &(usize, &LocalLight)| {
            let reaches = |plane: &DVec4| self.distance(*plane, light) >= -f64::from(light.range);
            light.casts_shadows && light.layers.intersects(self.stack.layers) && self.planes.iter().all(reaches)
        };
        let mut chosen: Vec<_> = snapshot.0.local_lights.slots.iter().filter(is_wanted).collect();
        let lux =
            |light: &LocalLight| f64::from(light.candela.max_element()) / light.position.distance_squared(self.eye);
        chosen.sort_by(|(_, a), (_, b)| lux(b).total_cmp(&lux(a)));
        chosen.truncate(self.stack.settings.local_shadows.count as usize);
        chosen
    }

    pub fn is_cube(light: &LocalLight) -> bool {
        light.cone.is_none_or(|[_, outer]| outer > MAX_SINGLE_MAP_ANGLE)
    }

    /// A light's shadow views. Cube faces are aligned with the world's axes, so that rotating a point light does not
    /// make its shadows shimmer.
    pub fn faces(&self, light: &LocalLight, size: u32) -> [Option<RasterView>; 6] {
        let axis = light.rotation * DVec3::NEG_Z;
        let outer = light.cone.map(|[_, outer]| f64::from(outer));
        std::array::from_fn(|face| match outer {
            Some(outer) if !Self::is_cube(light) => {
                (face == 0).then(|| self.face(light, light.rotation, outer.tan(), size))?
            }
            _ => {
                let forward = DVec3::AXES[face / 2] * if face % 2 == 0 { 1.0 } else { -1.0 };
                let is_lit = outer.is_none_or(|outer| forward.angle_between(axis) < outer + FACE_CORNER_ANGLE);
                is_lit
                    .then(|| self.face(light, Transform::IDENTITY.looking_at(forward, DVec3::Y).rotation, 1.0, size))?
            }
        })
    }

    /// One shadow view, or `None` if its frustum lies outside the camera's.
    fn face(&self, light: &LocalLight, rotation: DQuat, tan_half_angle: f64, size: u32) -> Option<RasterView> {
        let axes = DMat3::from_quat(rotation);
        let range = f64::from(light.range);
        let is_inside = |plane: &DVec4| {
            let along = axes.transpose() * plane.truncate();
            let approach = (along.x.abs() + along.y.abs()) * tan_half_angle * 1.05 - along.z;
            self.distance(*plane, light) + if approach > 0.0 { approach * range } else { 0.0 } >= 0.0
        };
        let focal = (f64::from(size) / 2.0 - f64::from(gpu::LOCAL_SHADOW_BORDER)) / tan_half_angle.max(1e-4);
        let forward = -axes.z_axis;
        let x = (axes.x_axis * focal).extend(0.0);
        let y = (axes.y_axis * focal).extend(0.0);
        self.planes.iter().all(is_inside).then(|| RasterView {
            origin: light.position,
            to_pixels: [x, y, DVec4::W * f64::from(light.radius), forward.extend(0.0)],
            far_plane: if range.is_finite() { (-forward).extend(range) } else { DVec4::W },
            forward,
            size: UVec2::splat(size),
            rows: 0..size,
            layers: self.stack.layers,
            flags: gpu::VIEW_SHADOW,
            noise_origin: IVec2::ZERO,
            skipped_slot: None,
        })
    }

    fn distance(&self, plane: DVec4, light: &LocalLight) -> f64 {
        plane.dot((light.position - self.eye).extend(1.0))
    }
}
