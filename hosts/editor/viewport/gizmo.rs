//! The handles that move, rotate and scale the selection: their shapes, and which is under the pointer.

use super::{
    Tool, Tools,
    screen_projection::{ScreenProjection, circle, fan},
};
use crate::editor::{document::Document, theme};
use farview::{
    Color, Overlay,
    glam::{DVec2, DVec3},
};

/// The length of an axis, in points of the UI.
pub const LENGTH: f64 = 84.0;
const PICK_RADIUS: f64 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    Axis(usize),
    /// The plane that is perpendicular to this axis.
    Plane(usize),
    /// Around this axis.
    Ring(usize),
    /// Scales all axes alike.
    Middle,
}

#[derive(Clone, Copy)]
pub struct Gizmo {
    pub tool: Tool,
    pub origin: DVec3,
    pub axes: [DVec3; 3],
    /// The length of an axis, in metres.
    pub length: f64,
    /// The direction from the camera to the origin.
    pub view_direction: DVec3,
}

impl Gizmo {
    /// The gizmo of the active entity, if that can be edited and is in front of the camera.
    pub fn of(document: &Document, screen: &ScreenProjection, tools: &Tools) -> Option<Self> {
        let entity = document.active().filter(|_| !document.is_playing())?;
        let origin = document.frame(entity).translation;
        let mut axes = DVec3::AXES;
        // Scaling is possible only along the entity's own axes.
        if tools.is_local || tools.tool == Tool::Scale {
            let parent = document.parent_frame(entity).matrix3;
            let rotation = document.transform(entity).rotation;
            axes = axes.map(|axis| (parent * (rotation * axis)).normalize_or(axis));
        }
        let length = screen.metres_per_point(origin)? * LENGTH;
        let view_direction = screen.ray(screen.pixel(origin)?, origin).1;
        Some(Self { tool: tools.tool, origin, axes, length, view_direction })
    }

    pub fn handle_at(&self, screen: &ScreenProjection, pixel: DVec2) -> Option<Handle> {
        let distance = |(handle, outline): (Handle, Vec<DVec3>)| {
            let corners: Vec<DVec2> = outline.iter().map(|&point| screen.pixel(point)).collect::<Option<_>>()?;
            let edges = || corners.windows(2).map(|ends| (ends[1] - ends[0], pixel - ends[0]));
            let turns: f64 = edges().map(|(edge, to_pixel)| edge.perp_dot(to_pixel).signum()).sum();
            let is_inside = matches!(handle, Handle::Plane(_) | Handle::Middle) && turns.abs() == edges().len() as f64;
            let miss = |(edge, to_pixel): (DVec2, DVec2)| {
                to_pixel.distance(edge * (to_pixel.dot(edge) / edge.length_squared().max(1e-9)).clamp(0.0, 1.0))
            };
            Some((handle, if is_inside { 0.0 } else { edges().map(miss).fold(f64::INFINITY, f64::min) }))
        };
        let near =
            self.outlines(screen).into_iter().filter_map(distance).filter(|it| it.1 <= PICK_RADIUS * screen.scale);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    pub fn draw(&self, overlay: &mut Overlay, screen: &ScreenProjection, lit: Option<Handle>) {
        for (handle, outline) in self.outlines(screen) {
            let color = match handle {
                _ if lit == Some(handle) => Color::rgb(1.0, 0.9, 0.2),
                Handle::Axis(axis) | Handle::Plane(axis) | Handle::Ring(axis) => theme::linear(theme::AXES[axis]),
                Handle::Middle => Color::WHITE,
            };
            match handle {
                Handle::Axis(axis) => {
                    let tip = outline[1];
                    let along = self.axes[axis] * self.length;
                    let [right, up] = screen.screen_axes().map(|side| side * self.length * 0.065);
                    let (u, v) = self.axes[axis].any_orthonormal_pair();
                    let [u, v] = [u, v].map(|side| side * self.length * 0.07);
                    let rim = match self.tool {
                        Tool::Scale => circle(tip, right + up, up - right, 4),
                        _ => circle(tip - along * 0.22, u, v, 12),
                    };
                    fan(overlay, tip, &rim, color);
                    fan(overlay, rim[0], &rim, color);
                    // Lines are anti-aliased and triangles are not, so the edges are drawn as lines too.
                    rim.iter().for_each(|&corner| screen.stroke(overlay, &[tip, corner], color, 1.0));
                    screen.stroke(overlay, &rim, color, 1.0);
                    screen.stroke(overlay, &[outline[0], tip - along * 0.06], color, 2.5);
                }
                Handle::Plane(_) | Handle::Middle => {
                    fan(overlay, outline[0], &outline, Color { a: 0.4, ..color });
                    screen.stroke(overlay, &outline, color, 1.0);
                }
                Handle::Ring(_) => screen.stroke(overlay, &outline, color, 2.5),
            }
        }
    }

    /// The outline of each handle. One that is seen end on or edge on is left out, because dragging it would be
    /// ill-defined.
    pub fn outlines(&self, screen: &ScreenProjection) -> Vec<(Handle, Vec<DVec3>)> {
        let mut outlines = Vec::new();
        for axis in 0..3 {
            let [along, u, v] = [0, 1, 2].map(|next| self.axes[(axis + next) % 3] * self.length);
            let facing = self.axes[axis].dot(self.view_direction).abs();
            if self.tool == Tool::Rotate {
                outlines.push((Handle::Ring(axis), self.ring(axis, facing)));
                continue;
            }
            if facing < 0.985 {
                outlines.push((Handle::Axis(axis), vec![self.origin + along * 0.2, self.origin + along]));
            }
            if facing > 0.2 && self.tool == Tool::Move {
                let middle = self.origin + (u + v) * 0.38;
                outlines.push((Handle::Plane(axis), circle(middle, (u + v) * 0.09, (v - u) * 0.09, 4)));
            }
        }
        if self.tool == Tool::Scale {
            let [right, up] = screen.screen_axes().map(|side| side * self.length * 0.11);
            outlines.push((Handle::Middle, circle(self.origin, right, up, 16)));
        }
        outlines
    }

    /// The points of a rotation ring. Only the nearer half is drawn unless the ring faces the camera, so that the three
    /// can be told apart.
    fn ring(&self, axis: usize, facing: f64) -> Vec<DVec3> {
        let normal = self.axes[axis];
        let side = self.view_direction.cross(normal).normalize_or(normal.any_orthonormal_vector());
        let mut ring = circle(self.origin, side * self.length, side.cross(normal) * self.length, 64);
        ring.truncate(if facing > 0.9 { 65 } else { 33 });
        ring
    }
}
