//! The handles that move, rotate and scale the selection: their shapes, and which is under the pointer.

use super::{
    Tool, Tools,
    sight::{Sight, circle, fan},
};
use crate::editor::{document::Document, theme};
use farview::{
    Color, Overlay,
    glam::{DVec2, DVec3},
};

/// In points of the UI.
pub const LENGTH: f64 = 84.0;
const GRIP: f64 = 7.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    Axis(usize),
    /// Across this axis.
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
    /// Of an axis, in metres.
    pub length: f64,
    /// From the camera to the origin.
    pub line_of_sight: DVec3,
}

impl Gizmo {
    /// At the active entity, if that can be edited and is in front of the camera.
    pub fn of(document: &Document, sight: &Sight, tools: &Tools) -> Option<Self> {
        let entity = document.active().filter(|&entity| !document.is_part(entity) && !document.is_playing())?;
        let origin = document.frame(entity).translation;
        let mut axes = DVec3::AXES;
        // A scale has only the entity's own axes.
        if tools.is_local || tools.tool == Tool::Scale {
            let (parent, rotation) = (document.parent_frame(entity).matrix3, document.transform(entity).rotation);
            axes = axes.map(|axis| (parent * (rotation * axis)).normalize_or(axis));
        }
        let (length, line_of_sight) =
            (sight.metres_a_point(origin)? * LENGTH, sight.ray(sight.pixel(origin)?, origin).1);
        Some(Self { tool: tools.tool, origin, axes, length, line_of_sight })
    }

    pub fn handle_at(&self, sight: &Sight, pixel: DVec2) -> Option<Handle> {
        let distance = |(handle, outline): (Handle, Vec<DVec3>)| {
            let corners: Vec<DVec2> = outline.iter().map(|&point| sight.pixel(point)).collect::<Option<_>>()?;
            let edges = || corners.windows(2).map(|ends| (ends[1] - ends[0], pixel - ends[0]));
            let turns: f64 = edges().map(|(edge, to_pixel)| edge.perp_dot(to_pixel).signum()).sum();
            let is_inside = matches!(handle, Handle::Plane(_) | Handle::Middle) && turns.abs() == edges().len() as f64;
            let miss = |(edge, to_pixel): (DVec2, DVec2)| {
                to_pixel.distance(edge * (to_pixel.dot(edge) / edge.length_squared().max(1e-9)).clamp(0.0, 1.0))
            };
            Some((handle, if is_inside { 0.0 } else { edges().map(miss).fold(f64::INFINITY, f64::min) }))
        };
        let near = self.outlines(sight).into_iter().filter_map(distance).filter(|it| it.1 <= GRIP * sight.scale);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    pub fn draw(&self, overlay: &mut Overlay, sight: &Sight, lit: Option<Handle>) {
        for (handle, outline) in self.outlines(sight) {
            let color = match handle {
                _ if lit == Some(handle) => Color::rgb(1.0, 0.9, 0.2),
                Handle::Axis(axis) | Handle::Plane(axis) | Handle::Ring(axis) => theme::linear(theme::AXES[axis]),
                Handle::Middle => Color::WHITE,
            };
            match handle {
                Handle::Axis(axis) => {
                    let (tip, along) = (outline[1], self.axes[axis] * self.length);
                    let [right, up] = sight.screen_axes().map(|side| side * self.length * 0.065);
                    let (u, v) = self.axes[axis].any_orthonormal_pair();
                    let [u, v] = [u, v].map(|side| side * self.length * 0.07);
                    let rim = match self.tool {
                        Tool::Scale => circle(tip, right + up, up - right, 4),
                        _ => circle(tip - along * 0.22, u, v, 12),
                    };
                    fan(overlay, tip, &rim, color);
                    fan(overlay, rim[0], &rim, color);
                    // Lines have smooth sides, and triangles do not.
                    rim.iter().for_each(|&corner| sight.stroke(overlay, &[tip, corner], color, 1.0));
                    sight.stroke(overlay, &rim, color, 1.0);
                    sight.stroke(overlay, &[outline[0], tip - along * 0.06], color, 2.5);
                }
                Handle::Plane(_) | Handle::Middle => {
                    fan(overlay, outline[0], &outline, Color { a: 0.4, ..color });
                    sight.stroke(overlay, &outline, color, 1.0);
                }
                Handle::Ring(_) => sight.stroke(overlay, &outline, color, 2.5),
            }
        }
    }

    /// A handle that is seen end on or edge on is left out, since a drag of it would mean nothing.
    pub fn outlines(&self, sight: &Sight) -> Vec<(Handle, Vec<DVec3>)> {
        let mut outlines = Vec::new();
        for axis in 0..3 {
            let [along, u, v] = [0, 1, 2].map(|next| self.axes[(axis + next) % 3] * self.length);
            let facing = self.axes[axis].dot(self.line_of_sight).abs();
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
            let [right, up] = sight.screen_axes().map(|side| side * self.length * 0.11);
            outlines.push((Handle::Middle, circle(self.origin, right, up, 16)));
        }
        outlines
    }

    /// Only its nearer half, unless it faces the camera, so that the three can be told apart.
    fn ring(&self, axis: usize, facing: f64) -> Vec<DVec3> {
        let normal = self.axes[axis];
        let side = self.line_of_sight.cross(normal).normalize_or(normal.any_orthonormal_vector());
        let mut ring = circle(self.origin, side * self.length, side.cross(normal) * self.length, 64);
        ring.truncate(if facing > 0.9 { 65 } else { 33 });
        ring
    }
}
