//! Moves an entity to another parent without changing its place or its shape in the world.

use super::{MeshRenderer, World};
use crate::{
    Error, Result,
    assets::{Atmosphere, Camera, DirectionalLight, Fog, Lighting, PointLight, SpotLight, Transform},
    settings::PostProcessVolume,
};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use hecs::Entity;
use std::collections::HashSet;

/// Axes count as perpendicular up to this cosine. The f32 scales of model files are uneven by less than this.
const MAX_SHEAR: f64 = 1e-5;
/// A rotation or scale that changes by less than this fraction keeps its bits, and so its text in a saved file.
const ROUNDING: f64 = 1e-14;

impl World {
    /// Puts `child` in the frame of `parent`, or makes it a root, and keeps its place and shape in the world.
    /// [`set_parent`](Self::set_parent) keeps its [`Transform`] instead.
    ///
    /// ```
    /// # use farview::prelude::*;
    /// let mut world = World::new();
    /// let shelf = world.spawn((Transform::from_xyz(0.0, 1.0, 0.0).with_scale(DVec3::new(4.0, 0.1, 1.0)),));
    /// let book = world.spawn((Transform::from_xyz(1.0, 1.5, 0.0), MeshRenderer::default()));
    /// let before = world.world_transform(book)?;
    /// world.reparent(book, Some(shelf))?;
    /// assert!(world.world_transform(book)?.abs_diff_eq(before, 1e-12));
    ///
    /// let tilted = Transform::IDENTITY.with_rotation(DQuat::from_rotation_z(0.3));
    /// let leaning = world.spawn((tilted, MeshRenderer::default()));
    /// assert!(world.reparent(leaning, Some(shelf)).is_err());
    /// # Ok::<(), farview::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`transform_under`](Self::transform_under) and [`set_parent`](Self::set_parent). Nothing changes then.
    pub fn reparent(&mut self, child: Entity, parent: Option<Entity>) -> Result<()> {
        let transform = self.transform_under(child, parent)?;
        self.set_parent(child, parent)?;
        self.insert(child, (transform,))
    }

    /// The [`Transform`] that would keep the place and shape of `child` if `parent` were its parent.
    ///
    /// A camera or a light that has no children has no shape, and keeps its position and direction.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if there is none. A `Transform` cannot shear, which it would have to for an entity that is
    /// rotated against an uneven scale above it. Nor can it undo a scale of zero.
    pub fn transform_under(&self, child: Entity, parent: Option<Entity>) -> Result<Transform> {
        self.check(child)?;
        parent.map(|parent| self.check(parent)).transpose()?;
        let local = self.get::<Transform>(child).map_or(Transform::IDENTITY, |local| *local);
        let [from, to] = self.frames_below_common_ancestor([self.parent(child), parent]);
        if from == to {
            return Ok(local);
        }
        let refusal = |reason: &str| {
            Error::invalid("parent", format!("{} cannot keep its shape there: {reason}", self.label(child)))
        };
        // The frames' origins are subtracted first, which is exact where both are far out.
        let inverse = to.matrix3.inverse();
        let translation = inverse * (from.translation - to.translation + from.matrix3 * local.translation);
        if !inverse.is_finite() || !translation.is_finite() {
            return Err(refusal("the new parent's scale is zero, or too small to undo"));
        }
        if from.matrix3 == to.matrix3 {
            return Ok(Transform { translation, ..local });
        }
        let axes = inverse * from.matrix3 * DMat3::from_quat(local.rotation);
        if !axes.determinant().is_normal() {
            return Err(refusal("its present parent's scale is zero, or too far from the new one's"));
        }
        match unsheared(axes, local) {
            Some(turned) => Ok(Transform { translation, ..turned }),
            None if self.has_only_a_pose(child) => {
                let rotation = Transform::pose_of(&DAffine3::from_mat3(axes)).rotation;
                Ok(Transform { translation, rotation, ..local })
            }
            None => Err(refusal(
                "it is rotated against the uneven scale of its old or new parent, which takes a shear that a transform \
                 cannot hold; give that parent an even scale, and put the uneven one on a child",
            )),
        }
    }

    /// The frames of two entities in that of their nearest common ancestor. What lies above it cancels out, and leaving
    /// it out keeps its rounding errors out too.
    fn frames_below_common_ancestor(&self, entities: [Option<Entity>; 2]) -> [DAffine3; 2] {
        let upwards = |entity| std::iter::successors(entity, |&entity| self.parent(entity));
        let above_first: HashSet<Entity> = upwards(entities[0]).collect();
        let common = upwards(entities[1]).find(|entity| above_first.contains(entity));
        entities.map(|entity| {
            let below_common = upwards(entity).take_while(|&entity| Some(entity) != common);
            let locals = below_common.filter_map(|entity| Some(self.get::<Transform>(entity)?.to_affine()));
            locals.fold(DAffine3::IDENTITY, |below, local| local * below)
        })
    }

    fn has_only_a_pose(&self, entity: Entity) -> bool {
        let is_posed = self.has::<Camera>(entity)
            || self.has::<DirectionalLight>(entity)
            || self.has::<PointLight>(entity)
            || self.has::<SpotLight>(entity);
        let has_shape = self.has::<MeshRenderer>(entity)
            || self.has::<PostProcessVolume>(entity)
            || self.has::<Atmosphere>(entity)
            || self.has::<Fog>(entity)
            || self.has::<Lighting>(entity);
        is_posed && !has_shape && self.children(entity).next().is_none()
    }
}

/// The rotation and scale that replace those of `local` when its unit axes become `axes`, if those are perpendicular.
fn unsheared(axes: DMat3, local: Transform) -> Option<Transform> {
    let columns = [axes.x_axis, axes.y_axis, axes.z_axis];
    let [x, y, z] = columns.map(DVec3::normalize);
    if ![x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() <= MAX_SHEAR) {
        return None;
    }
    // A mirroring can go on any axis. The one that leaves the rotation nearest to the old is the least surprising.
    let signs = match axes.determinant() < 0.0 {
        true => DVec3::AXES.map(|axis| DVec3::ONE - 2.0 * axis),
        false => [DVec3::ONE; 3],
    };
    let rotation_with = |signs: DVec3| DQuat::from_rotation_axes(x * signs.x, y * signs.y, z * signs.z).normalize();
    let nearness = |signs: &DVec3| rotation_with(*signs).dot(local.rotation).abs();
    let signs = signs.into_iter().max_by(|a, b| nearness(a).total_cmp(&nearness(b)))?;

    let rotation = rotation_with(signs);
    let is_unturned = [rotation, -rotation].iter().any(|rotation| rotation.abs_diff_eq(local.rotation, ROUNDING));
    let factors = DVec3::from_array(columns.map(DVec3::length));
    let scale = local.scale * signs * factors.map(|factor| if (factor - 1.0).abs() < ROUNDING { 1.0 } else { factor });
    scale.is_finite().then_some(Transform {
        rotation: if is_unturned { local.rotation } else { rotation },
        scale,
        ..local
    })
}
