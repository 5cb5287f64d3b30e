//! A view's overlay of debug lines and triangles. They are projected, clipped (Sutherland-Hodgman) and tessellated on
//! the CPU.

#[cfg(feature = "text")]
use super::text::{Labels, TextStyle};
use super::{gpu, projection::ViewProjection};
use crate::{assets::Color, snapshot::ObjectSource};
use glam::{DMat4, DVec2, DVec3, DVec4, Vec4Swizzles};

#[derive(Clone, Copy, Debug)]
struct Line {
    ends: [DVec3; 2],
    color: Color,
    width: f32,
}

/// Lines, triangles and labels in world coordinates, drawn over a view's finished picture with no depth test. Background
/// lines are drawn first, then triangles, the other lines and labels. Their colours are not lit, exposed or tone mapped.
///
/// ```
/// # use farview::prelude::*;
/// # let mut session = EngineSession::new(RendererOptions::default().with_validation(true))?;
/// let target = session.renderer.create_offscreen_target(8, 8)?;
/// let view = session.renderer.create_view(target, Transform::IDENTITY)?;
/// // A horizontal line across the middle of the view, four pixels wide.
/// let overlay = &mut session.renderer.view_mut(view)?.overlay;
/// overlay.line(DVec3::new(-9.0, 0.0, -2.0), DVec3::new(9.0, 0.0, -2.0), Color::RED, 4.0);
///
/// let ticket = session.renderer.read_target(target)?;
/// session.run_frame(Frame::complete(0.0))?;
/// assert_eq!(ticket.wait()?.get(4, 4), Some([255, 0, 0, 255]));
/// # assert_eq!(session.renderer.validation_log().findings(), Vec::<String>::new());
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Overlay {
    background_lines: Vec<Line>,
    lines: Vec<Line>,
    triangles: Vec<([DVec3; 3], Color)>,
    #[cfg(feature = "text")]
    pub(super) labels: Labels,
    /// The ids of the outlined objects, in ascending order.
    pub(super) outlined: Vec<u32>,
    pub(super) outline_color: Color,
}

impl Default for Overlay {
    fn default() -> Self {
        Self {
            background_lines: Vec::new(),
            lines: Vec::new(),
            triangles: Vec::new(),
            #[cfg(feature = "text")]
            labels: Labels::default(),
            outlined: Vec::new(),
            outline_color: Color::TRANSPARENT,
        }
    }
}

impl Overlay {
    /// Adds an anti-aliased line that is `width` physical pixels wide.
    pub fn line(&mut self, from: DVec3, to: DVec3, color: Color, width: f32) {
        self.lines.push(Line { ends: [from, to], color, width });
    }

    /// Adds a line that is drawn only over the background: every object hides it, whatever their depths. It suits a
    /// ground grid.
    pub fn background_line(&mut self, from: DVec3, to: DVec3, color: Color, width: f32) {
        self.background_lines.push(Line { ends: [from, to], color, width });
    }

    /// Adds a double-sided triangle.
    pub fn triangle(&mut self, corners: [DVec3; 3], color: Color) {
        self.triangles.push((corners, color));
    }

    /// Adds a text at a point. It faces the screen, and has the same size at any distance. Nearer labels cover farther
    /// ones. It is not drawn while its point is behind the near plane, or is not finite.
    ///
    /// # Errors
    ///
    /// Those of [`TextStyle::measure`].
    #[cfg(feature = "text")]
    pub fn label(&mut self, point: DVec3, text: &str, style: &TextStyle) -> crate::Result<()> {
        self.labels.add(point, text, style)
    }

    /// Outlines the visible parts of these objects with a line two pixels wide, under the other lines and triangles. It
    /// replaces any earlier outline.
    pub fn outline(&mut self, objects: impl IntoIterator<Item = ObjectSource>, color: Color) {
        // An invalid key maps to id 0, which would outline the background.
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
        #[cfg(feature = "text")]
        self.labels.clear();
        self.outlined.clear();
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        #[cfg(feature = "text")]
        if !self.labels.is_empty() {
            return false;
        }
        self.lines.is_empty() && self.triangles.is_empty() && !self.needs_object_mask()
    }

    /// Whether drawing it needs to know which pixels are covered by objects.
    pub(super) fn needs_object_mask(&self) -> bool {
        !self.outlined.is_empty() || !self.background_lines.is_empty()
    }

    /// Appends screen-space triangles, and returns the index at which the background lines end. Projecting and clipping
    /// in f64 keeps very long grid lines accurate.
    pub(super) fn tessellate(&self, projection: &ViewProjection, vertices: &mut Vec<gpu::OverlayVertex>) -> usize {
        let to_clip = projection.relative_to_clip();
        let half_size = projection.size.as_dvec2() / 2.0;
        let on_screen =
            |points: &[DVec3], margin: f64| clip(points, projection.origin, &to_clip, 1.0 + margin / half_size);
        let push_line = |vertices: &mut Vec<_>, &Line { ends, color, width }: &Line| {
            let width = width.clamp(0.0, 1024.0);
            // The edges fade over one pixel. A line thinner than a pixel is drawn one pixel wide, with less alpha.
            let half_width = width.max(1.0) / 2.0 + 0.5;
            let color = Color { a: color.a * width.min(1.0), ..color };
            // The line is clipped as a two-vertex polygon, which can repeat its endpoints. So use the first point and
            // the one farthest from it.
            let points = on_screen(&ends, f64::from(half_width) + 1.0);
            let Some(&from) = points.first() else { return };
            let to =
                points.iter().copied().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from))).unwrap_or(from);
            let side = ((to - from) * half_size).normalize_or_zero().perp() * f64::from(half_width) / half_size;
            let corners = [
                (from - side, -half_width),
                (from + side, half_width),
                (to + side, half_width),
                (to - side, -half_width),
            ];
            push_fan(vertices, &corners.map(|(at, across)| (at, [across, half_width])), color);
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

/// Clips a polygon to the near plane and to a rectangle of half size `extent`, and returns it in normalised device
/// coordinates.
fn clip(points: &[DVec3], origin: DVec3, to_clip: &DMat4, extent: DVec2) -> Vec<DVec2> {
    let mut polygon: Vec<DVec4> = points.iter().map(|&point| *to_clip * (point - origin).extend(1.0)).collect();
    if !polygon.iter().all(|corner| corner.is_finite()) {
        return Vec::new();
    }
    let sides = [(DVec4::X, extent.x), (DVec4::NEG_X, extent.x), (DVec4::Y, extent.y), (DVec4::NEG_Y, extent.y)];
    for (axis, limit) in [(DVec4::NEG_Z, 1.0)].into_iter().chain(sides) {
        let plane = axis + DVec4::W * limit;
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
