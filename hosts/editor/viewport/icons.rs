//! Icons for lights, cameras and volumes, which have no mesh to see or to click.

use super::screen_projection::{ScreenProjection, circle, fan};
use crate::editor::{
    document::{Components, Document},
    theme,
};
use farview::{
    Camera, Color, Entity, Overlay, VolumeShape,
    glam::{DAffine3, DVec2, DVec3},
};
use std::f64::consts::TAU;

/// The radius of an icon, in points of the UI.
const RADIUS: f64 = 13.0;
/// More icons than this would hide the scene.
const MAX_ICONS: usize = 256;

/// The entities whose icons are in the view, each with its pixel.
fn placed<'a>(screen: &'a ScreenProjection, document: &'a Document) -> impl Iterator<Item = (Entity, DVec2)> + 'a {
    let place = |&entity: &Entity| {
        let origin = document.frame(entity).translation;
        screen.metres_per_point(origin)?;
        Some((entity, screen.pixel(origin).filter(|&pixel| screen.shows(pixel))?))
    };
    document.catalog().icon_entities.iter().filter_map(place).take(MAX_ICONS)
}

/// The icon that is nearest to a pixel, of those that cover it.
pub fn at(screen: &ScreenProjection, document: &Document, pixel: DVec2) -> Option<Entity> {
    let distances = placed(screen, document).map(|(entity, middle)| (entity, middle.distance(pixel) / screen.scale));
    distances.filter(|&(_, points)| points <= RADIUS).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(entity, _)| entity)
}

pub fn draw(overlay: &mut Overlay, screen: &ScreenProjection, document: &Document) {
    let selected = theme::linear(theme::SELECTED);
    for (entity, _) in placed(screen, document) {
        let origin = document.frame(entity).translation;
        let [right, up] = screen.screen_axes().map(|axis| axis * screen.metres_per_point(origin).unwrap_or(0.0));
        let rim = circle(origin, right * RADIUS, up * RADIUS, 24);
        fan(overlay, origin, &rim, Color::rgba(0.01, 0.01, 0.01, 0.7));
        screen.stroke(overlay, &rim, Color::rgb(0.02, 0.02, 0.02), 1.2);
        let color = if document.selection.contains(&entity) { selected } else { Color::rgb(0.85, 0.85, 0.85) };
        for line in glyph(&document.components(entity)) {
            let points = Vec::from_iter(line.iter().map(|point| origin + (right * point.x + up * point.y)));
            screen.stroke(overlay, &points, color, 1.4);
        }
    }
    for &entity in document.selection.iter().take(MAX_ICONS) {
        let frame = document.frame(entity);
        // A camera that the view stands in has no size on the screen.
        let length = screen.metres_per_point(frame.translation).unwrap_or(0.0) * 130.0;
        for line in reach(&document.components(entity), frame, length) {
            screen.stroke(overlay, &line, Color { a: 0.8, ..selected }, 1.0);
        }
    }
}

/// The lines of an entity's icon, in points of the UI with Y up.
fn glyph(components: &Components) -> Vec<Vec<DVec2>> {
    let path = |points: &[(f64, f64)]| Vec::from_iter(points.iter().map(|&point| DVec2::from(point)));
    let spoke = |index: u32, count: u32| DVec2::from_angle(TAU * f64::from(index) / f64::from(count));
    let ring = |y: f64, radius: f64| Vec::from_iter((0..=12).map(|index| DVec2::Y * y + spoke(index, 12) * radius));
    if components.camera.is_some() {
        let body = path(&[(3., 4.5), (-8., 4.5), (-8., -4.5), (3., -4.5), (3., 4.5)]);
        vec![body, path(&[(3., 0.), (8., 4.), (8., -4.), (3., 0.)])]
    } else if components.sun.is_some() {
        (0..8).map(|index| vec![spoke(index, 8) * 6.5, spoke(index, 8) * 10.0]).chain([ring(0.0, 4.0)]).collect()
    } else if components.point_light.is_some() {
        vec![ring(2.5, 5.5), path(&[(-2.5, -2.5), (-2.5, -8.), (2.5, -8.), (2.5, -2.5)])]
    } else if components.spot_light.is_some() {
        let shade = path(&[(-2., 8.), (2., 8.), (6.5, -1.), (-6.5, -1.), (-2., 8.)]);
        [-1.0, 0.0, 1.0].map(|x| path(&[(x * 4., -4.), (x * 6., -8.5)])).into_iter().chain([shade]).collect()
    } else {
        let front = path(&[(-7., -7.), (3., -7.), (3., 3.), (-7., 3.), (-7., -7.)]);
        vec![front, path(&[(-7., 3.), (-3., 7.), (7., 7.), (7., -3.), (3., -7.)]), path(&[(3., 3.), (7., 7.)])]
    }
}

/// Lines in the world that show where a light shines, a camera looks or a volume acts. `length` is used for those that
/// have no range.
fn reach(components: &Components, frame: DAffine3, length: f64) -> Vec<Vec<DVec3>> {
    let origin = frame.translation;
    let [x, y, z] = [0, 1, 2].map(|axis| frame.matrix3.col(axis).normalize_or_zero());
    let ball = |[x, y, z]: [DVec3; 3]| [(x, y), (y, z), (z, x)].map(|(u, v)| circle(origin, u, v, 48));
    let spokes = |rim: Vec<DVec3>, every: usize| {
        Vec::from_iter(rim.iter().skip(1).step_by(every).map(|&end| vec![origin, end]).chain([rim.clone()]))
    };
    let mut lines = Vec::new();
    if components.sun.is_some() {
        lines.push(vec![origin, origin - z * length * 1.5]);
    }
    if let Some(range) = components.point_light.as_ref().and_then(|light| light.range) {
        lines.extend(ball([x, y, z].map(|axis| axis * f64::from(range))));
    }
    if let Some(light) = &components.spot_light {
        let side =
            DVec2::from_angle(f64::from(light.outer_degrees).to_radians()) * light.range.map_or(length, f64::from);
        lines.extend(spokes(circle(origin - z * side.x, x * side.y, y * side.y, 32), 8));
    }
    if let Some(camera) = components.camera {
        let half_height = match camera {
            Camera::Perspective(lens) => (lens.fov_y_degrees / 2.0).to_radians().tan() * length,
            Camera::Orthographic(lens) => lens.height / 2.0,
            Camera::Pinhole(lens) if lens.has_size() => f64::from(lens.size[1]) / 2.0 / lens.fy * length,
            _ => length / 2.0,
        };
        let right = x * half_height * camera.aspect_ratio().unwrap_or(1.5);
        let up = y * half_height;
        lines.extend(spokes(circle(origin - z * length, right + up, up - right, 4), 1));
    }
    let scaled = |size: DVec3| [0, 1, 2].map(|axis| frame.matrix3.col(axis) * size[axis]);
    match components.volume.as_ref().map(|volume| volume.shape) {
        Some(VolumeShape::Sphere(radius)) => lines.extend(ball(scaled(DVec3::splat(radius)))),
        Some(VolumeShape::Box(size)) => {
            let [x, y, z] = scaled(size / 2.0);
            let [floor, ceiling] = [-y, y].map(|level| circle(origin + level, x + z, z - x, 4));
            lines.extend(floor.iter().zip(&ceiling).skip(1).map(|(&low, &high)| vec![low, high]));
            lines.extend([floor, ceiling]);
        }
        _ => {}
    }
    lines
}
