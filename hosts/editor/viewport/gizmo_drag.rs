//! A drag of one of the gizmo's handles. It is measured from the gizmo, so it is as exact far out as at the origin.

use super::{
    Tool,
    gizmo::{Gizmo, Handle, LENGTH},
    screen_projection::ScreenProjection,
};
use crate::editor::document::{Components, Document};
use farview::{
    Entity, Transform,
    glam::{DMat3, DQuat, DVec2, DVec3, EulerRot},
};

const MIN_SCALE_FACTOR: f64 = 0.01;

pub struct GizmoDrag {
    pub handle: Handle,
    gizmo: Gizmo,
    start: DVec2,
    /// Each dragged entity, its components at the start of the drag, and its parent's axes in the world.
    entities: Vec<(Entity, Components, DMat3)>,
    /// Set by Escape. The drag then does nothing until the button is released.
    pub is_cancelled: bool,
}

enum Motion {
    Translate(DVec3),
    Rotate(DVec3, f64),
    Scale(DVec3),
}

impl GizmoDrag {
    pub fn new(gizmo: Gizmo, handle: Handle, start: DVec2, document: &Document) -> Self {
        let hold = |entity| (entity, document.components(entity), document.parent_frame(entity).matrix3);
        let entities = document.selected_roots().into_iter().map(hold).collect();
        Self { handle, gizmo, start, entities, is_cancelled: false }
    }

    pub fn label(&self) -> &'static str {
        ["Move", "Rotate", "Scale"][self.gizmo.tool as usize]
    }

    /// The dragged entities' components with the pointer at `pixel`. Each entity turns and scales about its own origin.
    pub fn edits(
        &self,
        screen: &ScreenProjection,
        pixel: DVec2,
        snap: Option<f64>,
    ) -> Option<Vec<(Entity, Components)>> {
        let motion = self.motion(screen, pixel, snap)?;
        let edit = |(entity, components, parent): &(Entity, Components, DMat3)| {
            let transform = motion.applied(components.transform, *parent);
            (*entity, Components { transform, ..components.clone() })
        };
        Some(self.entities.iter().map(edit).collect())
    }

    /// The motion from the start of the drag to `pixel`. Without snapping it is rounded to less than a pixel's worth,
    /// which keeps the numbers short.
    fn motion(&self, screen: &ScreenProjection, pixel: DVec2, snap: Option<f64>) -> Option<Motion> {
        let Gizmo { tool, axes, length, .. } = self.gizmo;
        let rounded = |value: f64, fine: f64| (value / snap.unwrap_or(fine)).round() * snap.unwrap_or(fine);
        let metres = |value| rounded(value, 10_f64.powf((length / LENGTH / screen.scale).log10().floor()));
        let factor = |value: f64| (1.0 + rounded(value - 1.0, 0.01)).max(MIN_SCALE_FACTOR);
        Some(match self.handle {
            Handle::Axis(axis) => {
                let from = self.along(screen, self.start, axes[axis])?;
                let to = self.along(screen, pixel, axes[axis])?;
                match tool {
                    Tool::Scale => Motion::Scale(DVec3::ONE + DVec3::AXES[axis] * (factor(to / from) - 1.0)),
                    _ => Motion::Translate(axes[axis] * metres(to - from)),
                }
            }
            Handle::Plane(axis) => {
                let [u, v] = [1, 2].map(|next| axes[(axis + next) % 3]);
                let normal = u.cross(v).try_normalize()?;
                let shift = self.across(screen, pixel, normal)? - self.across(screen, self.start, normal)?;
                let shares = DMat3::from_cols(u, v, normal).inverse() * shift;
                Motion::Translate(u * metres(shares.x) + v * metres(shares.y))
            }
            Handle::Ring(axis) => {
                let degrees = self.angle(screen, pixel, axes[axis])?.to_degrees();
                Motion::Rotate(axes[axis], rounded(degrees, 0.1).to_radians())
            }
            Handle::Middle => {
                let points = (pixel - self.start).dot(DVec2::new(1.0, -1.0)) / screen.scale;
                Motion::Scale(DVec3::splat(factor((points / LENGTH).clamp(-20.0, 20.0).exp2())))
            }
        })
    }

    /// How far along an axis through the gizmo the pointer is.
    fn along(&self, screen: &ScreenProjection, pixel: DVec2, axis: DVec3) -> Option<f64> {
        let origin = screen.pixel(self.gizmo.origin)?;
        let on_screen = self.on_screen(screen, axis)?;
        let (start, direction) = screen.ray(origin + (pixel - origin).project_onto(on_screen), self.gizmo.origin);
        let cosine = axis.dot(direction);
        let metres = (start.dot(axis) - start.dot(direction) * cosine) / (1.0 - cosine * cosine);
        let is_ahead = screen.is_parallel() || (axis * metres - start).dot(direction) > 0.0;
        (metres.is_finite() && is_ahead).then_some(metres)
    }

    /// Where the pointer is on a plane through the gizmo, measured from the gizmo.
    fn across(&self, screen: &ScreenProjection, pixel: DVec2, normal: DVec3) -> Option<DVec3> {
        let (start, direction) = screen.ray(pixel, self.gizmo.origin);
        let distance = -start.dot(normal) / direction.dot(normal);
        (distance.is_finite() && (distance > 0.0 || screen.is_parallel())).then(|| start + direction * distance)
    }

    /// The angle of a drag around an axis. For a ring that is seen nearly edge on, it follows the distance dragged
    /// along the ring's tangent.
    fn angle(&self, screen: &ScreenProjection, pixel: DVec2, axis: DVec3) -> Option<f64> {
        if axis.dot(self.gizmo.view_direction).abs() < 0.25 {
            let tangent = self.on_screen(screen, self.gizmo.view_direction.cross(axis))?;
            return Some((pixel - self.start).dot(tangent) / (LENGTH * screen.scale));
        }
        let from = self.across(screen, self.start, axis)?;
        let to = self.across(screen, pixel, axis)?;
        Some(from.cross(to).dot(axis).atan2(from.dot(to)))
    }

    fn on_screen(&self, screen: &ScreenProjection, direction: DVec3) -> Option<DVec2> {
        let Gizmo { origin, length, .. } = self.gizmo;
        (screen.pixel(origin + direction * length)? - screen.pixel(origin)?).try_normalize()
    }
}

impl Motion {
    /// Applies the motion to a local transform. If the parent's matrix is singular, the child does not move or turn.
    fn applied(&self, local: Transform, parent: DMat3) -> Transform {
        let inverse = Some(parent.inverse()).filter(DMat3::is_finite).unwrap_or(DMat3::ZERO);
        match *self {
            Self::Translate(by) => {
                Transform { translation: tidy(local.translation, local.translation + inverse * by), ..local }
            }
            Self::Scale(by) => local.with_scale(tidy(local.scale, local.scale * by)),
            Self::Rotate(axis, angle) => match (inverse * axis).try_normalize().filter(|_| angle != 0.0) {
                Some(axis) => {
                    let turn = DQuat::from_axis_angle(axis, angle * parent.determinant().signum());
                    local.with_rotation(tidy_rotation((turn * local.rotation).normalize()))
                }
                None => local,
            },
        }
    }
}

/// Makes 0.1 and 0.2 add up to 0.3, by taking the shortest decimal within the sum's rounding error.
fn tidy(before: DVec3, after: DVec3) -> DVec3 {
    let shortest = |before: f64, after: f64| {
        let error = before.abs().max(after.abs()) * f64::EPSILON * 4.0;
        let decimals = (0..12).filter_map(|digits| format!("{after:.digits$}").parse::<f64>().ok());
        decimals
            .take_while(|_| before != after)
            .find(|short| (short - after).abs() <= error)
            .map_or(after, |it| it + 0.0)
    };
    DVec3::from_array([0, 1, 2].map(|axis| shortest(before[axis], after[axis])))
}

/// Takes the rotation of round Euler angles if that differs only by rounding, so that a file can hold those angles.
fn tidy_rotation(rotation: DQuat) -> DQuat {
    let angles: [f64; 3] = rotation.to_euler(EulerRot::YXZ).into();
    let [yaw, pitch, roll] = angles.map(|angle| ((angle.to_degrees() * 1e6).round() / 1e6 + 0.0).to_radians());
    let tidied = DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
    let is_same = [tidied, -tidied].iter().any(|tidied| tidied.abs_diff_eq(rotation, 1e-14));
    if is_same { tidied } else { rotation }
}
