//! Scenes for blended and alpha-tested surfaces.

use super::placing::{placed, upright};
use crate::check::{
    eye::Eye,
    layout::Layout,
    scene::Setup,
    shapes::Shape,
    surface::{Coverage, Surface, palette},
};
use farview::{
    Result,
    glam::{DQuat, DVec3, UVec2},
};

fn blended(color: DVec3, alpha: f64) -> Surface {
    Surface { coverage: Coverage::Blended(alpha), ..Surface::unlit(color) }
}

pub fn blending() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add(Shape::Square, upright(0.0, 0.0, -2.0, 20.0, 0.0), Surface::unlit(DVec3::splat(0.2)))?;
    layout.add(Shape::Square, upright(0.0, 0.4, 0.0, 2.2, 0.6), blended(DVec3::new(0.9, 0.1, 0.1), 0.75))?;
    layout.add(Shape::Square, upright(0.0, 0.0, 0.0, 2.2, -0.6), blended(DVec3::new(0.1, 0.9, 0.1), 0.4))?;
    layout.add(Shape::Square, upright(0.0, -0.4, 0.2, 2.2, 0.0), blended(DVec3::new(0.1, 0.1, 0.9), 0.25))?;
    // An opaque surface must hide the layers behind it.
    layout.add(Shape::Square, upright(-0.7, -0.4, 0.1, 0.7, 0.0), Surface::unlit(DVec3::splat(0.9)))?;
    Ok(layout.seen_by([Eye::at(0.0, 0.0, 4.0)]))
}

/// The light and the opacity of the layers are summed in half floats, which drift if they are rounded towards zero.
///
/// The two errors cancel where the layers have the colour of the backdrop. So here only the backdrop has any red.
pub fn many_layers() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add(Shape::Square, placed(0.0, 0.0, 0.0, 9.0), Surface::unlit(DVec3::new(0.9, 0.2, 0.0)))?;
    for layer in 0..32 {
        // Stepping by 13 spawns the layers out of order.
        let height = 0.1 * f64::from(1 + layer * 13 % 32);
        // Half of the layers end at a column of their own, so that the columns have different rounding errors.
        let x = f64::from(layer) / 8.0 - 4.0;
        layout.add(Shape::Square, placed(x, height, 0.0, 8.0), blended(palette(layer).with_x(0.0), 0.03))?;
    }
    Ok(Setup { view_size: UVec2::splat(32), ..layout.seen_by([Eye::overhead(4.0)]) })
}

pub fn cut_outs() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add_floor(20.0)?;
    let lattice = Surface { coverage: Coverage::Checkered, ..Surface::BLACK };
    layout.add(Shape::Square, placed(-1.2, 2.0, -1.2, 2.6).with_rotation(DQuat::from_rotation_y(0.2)), lattice)?;
    layout.add_sun(DVec3::new(-1.1, 1.0, -1.1))?;
    Ok(Setup { margin: Setup::WIDE_MARGIN, ..layout.seen_by([Eye::overhead(6.0)]) })
}
