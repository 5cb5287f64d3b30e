//! A view's overlay of lines and triangles, and its tessellation into screen triangles.

use super::{gpu, projection::ViewProjection};
use crate::{assets::Color, snapshot::ObjectSource};
use glam::{DMat4, DVec2, DVec3, DVec4, Vec4Swizzles};

type Line = ([DVec3; 2], Color, f32);

/// Lines and triangles in world coordinates, drawn over a view's finished picture with no depth test:
/// the background's lines, then all triangles, then all other lines. Their colours are not lit, exposed or tone mapped.
#[derive(Clone, Debug)]
pub struct Overlay {
    background_lines: Vec<Line>,
    lines: Vec<Line>,
    triangles: Vec<([DVec3; 3], Color)>,
    /// Ids, in ascending order.
    pub(super) outlined: Vec<u32>,
    pub(super) outline_color: Color,
}

impl Default for Overlay {
    fn default() -> Self {
        let background_lines = Default::default();
        let lines = Default::default();
        let triangles = Default::default();
        let outlined = Default::default();
        Self { background_lines, lines, triangles, outlined, outline_color: Color::TRANSPARENT }
    }
}

impl Overlay {
    /// Adds a line with smooth sides that is `width` physical pixels wide.
    pub fn line(&mut self, from: DVec3, to: DVec3, color: Color, width: f32) {
        self.lines.push(([from, to], color, width));
    }

    /// Adds a line that shows only where no object does, however near the line is. It suits a grid.
    pub fn background_line(&mut self, from: DVec3, to: DVec3, color: Color, width: f32) {
        self.background_lines.push(([from, to], color, width));
    }

    /// Adds a triangle, seen from both sides.
    pub fn triangle(&mut self, corners: [DVec3; 3], color: Color) {
        self.triangles.push((corners, color));
    }

    /// Draws a line two pixels wide around what is seen of these objects, under the lines and triangles. It takes the
    /// place of any earlier outline.
    pub fn outline(&mut self, objects: impl IntoIterator<Item = ObjectSource>, color: Color) {
        // A key that no object can have comes to the background's id.
        let ids = objects.into_iter().map(ObjectSource::id).filter(|&id| id != 0);
        self.outlined = ids.collect();
        self.outline_color = color;
        self.outlined.sort_unstable();
    }

    /// Removes everything.
    pub fn clear(&mut self) {
        self.background_lines.clear();
        self.lines.clear();
        self.triangles.clear();
        self.outlined.clear();
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.triangles.is_empty() && !self.needs_object_mask()
    }

    /// Whether it has to know which pixels show objects.
    pub(super) fn needs_object_mask(&self) -> bool {
        !self.outlined.is_empty() || !self.background_lines.is_empty()
    }

    /// Appends screen triangles, and returns where those of the background end. Projecting and clipping in f64 keeps a
    /// grid line of any length exact.
    pub(super) fn tessellate(&self, projection: &ViewProjection, vertices: &mut Vec<gpu::OverlayVertex>) -> usize {
        let to_clip = projection.relative_to_clip();
        let half_size = projection.size.as_dvec2() / 2.0;
        let on_screen =
            |points: &[DVec3], margin: f64| clip(points, projection.origin, &to_clip, 1.0 + margin / half_size);
        let push_line = |vertices: &mut Vec<_>, &(ends, color, width): &Line| {
            let width = width.clamp(0.0, 1024.0);
            // Its sides fade over one pixel, and a line that is thinner than that is fainter instead.
            let reach = width.max(1.0) / 2.0 + 0.5;
            let color = Color { a: color.a * width.min(1.0), ..color };
            // A line is clipped as a polygon of two corners, which leaves its ends among a few repeats.
            let points = on_screen(&ends, f64::from(reach) + 1.0);
            let Some(&from) = points.first() else { return };
            let to =
                points.iter().copied().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from))).unwrap_or(from);
            let side = ((to - from) * half_size).normalize_or_zero().perp() * f64::from(reach) / half_size;
            let corners = [(from - side, -reach), (from + side, reach), (to + side, reach), (to - side, -reach)];
            push_fan(vertices, &corners.map(|(at, across)| (at, [across, reach])), color);
        };
        self.background_lines.iter().for_each(|line| push_line(vertices, line));
        let background_end = vertices.len();
        for (corners, color) in &self.triangles {
            push_fan(vertices, &Vec::from_iter(on_screen(corners, 1.0).into_iter().map(|at| (at, [0.0, 1.0]))), *color);
        }
        self.lines.iter().for_each(|line| push_line(vertices, line));
        background_end
    }
}

fn push_fan(vertices: &mut Vec<gpu::OverlayVertex>, polygon: &[(DVec2, [f32; 2])], color: Color) {
    let color = color.to_stored().into();
    let vertex =
        |(at, across): (DVec2, [f32; 2])| gpu::OverlayVertex { position: at.as_vec2(), across: across.into(), color };
    vertices.extend(polygon.windows(2).skip(1).flat_map(|edge| [polygon[0], edge[0], edge[1]].map(vertex)));
}

/// The part of a polygon in front of the near plane and within `reach` of the centre, in device coordinates.
fn clip(points: &[DVec3], origin: DVec3, to_clip: &DMat4, reach: DVec2) -> Vec<DVec2> {
    let mut polygon: Vec<DVec4> = points.iter().map(|&point| *to_clip * (point - origin).extend(1.0)).collect();
    if !polygon.iter().all(|corner| corner.is_finite()) {
        return Vec::new();
    }
    let sides = [(DVec4::X, reach.x), (DVec4::NEG_X, reach.x), (DVec4::Y, reach.y), (DVec4::NEG_Y, reach.y)];
    for (axis, reach) in [(DVec4::NEG_Z, 1.0)].into_iter().chain(sides) {
        let plane = axis + DVec4::W * reach;
        let before = std::mem::take(&mut polygon);
        for (&from, &to) in before.iter().zip(before.iter().cycle().skip(1)) {
            let start = plane.dot(from);
            let end = plane.dot(to);
            polygon.extend((start >= 0.0).then_some(from));
            polygon.extend(((start >= 0.0) != (end >= 0.0)).then(|| from.lerp(to, start / (start - end))));
        }
    }
    polygon.into_iter().map(|corner| corner.xy() / corner.w).collect()
}
