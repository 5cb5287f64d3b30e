//! The grid: on the ground, or facing an orthographic view. Its spacing follows the zoom.

use super::{Facing, Viewport, screen_projection::ScreenProjection};
use crate::editor::theme;
use farview::{Color, Overlay, glam::DVec3};

/// Each line fades out in so many pieces on either side of its middle.
const PIECES: i32 = 6;

pub fn draw(overlay: &mut Overlay, screen: &ScreenProjection, viewport: &Viewport) {
    let pivot = viewport.controls.pivot();
    let span = viewport.controls.height_at_pivot();
    let [u, v, normal] = match viewport.facing {
        Facing::Perspective | Facing::Top => [0, 2, 1],
        Facing::Front => [0, 1, 2],
        Facing::Side => [2, 1, 0],
    };
    let spacing = 10_f64.powf((span / 2.5).log10().floor());
    let reach = span * if viewport.facing == Facing::Perspective { 1.6 } else { 2.5 };
    let mut middle = pivot;
    // Far above or below the origin, it lies at the nearest round height instead.
    let height = (pivot[normal] / (spacing * 1000.0)).round() * spacing * 1000.0;
    // An orthographic view sees it alike at any depth, if that is within its range.
    middle[normal] = if viewport.facing == Facing::Perspective { height } else { pivot[normal] };
    let lines = (reach / spacing) as i32;
    for (along, across) in [(u, v), (v, u)] {
        for number in (-lines..=lines).map(|step| (pivot[across] / spacing).round() + f64::from(step)) {
            let offset = (number * spacing - pivot[across]) / reach;
            let (color, strength) = match number {
                0.0 if height == 0.0 => (theme::linear(theme::AXES[along]), 0.5),
                _ if number % 10.0 == 0.0 => (Color::rgb(0.4, 0.4, 0.4), 0.4),
                _ => (Color::rgb(0.4, 0.4, 0.4), 0.22),
            };
            let point = |piece: i32| {
                let mut point: DVec3 = middle;
                point[across] = number * spacing;
                point[along] += reach * f64::from(piece) / f64::from(PIECES);
                point
            };
            for piece in -PIECES..PIECES {
                let fade = 1.0 - offset.hypot((f64::from(piece) + 0.5) / f64::from(PIECES)).powi(2);
                if fade > 0.0 {
                    let color = Color { a: strength * fade as f32, ..color };
                    overlay.background_line(point(piece), point(piece + 1), color, screen.scale as f32);
                }
            }
        }
    }
}
