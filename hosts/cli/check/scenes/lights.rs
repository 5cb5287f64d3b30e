//! Scenes for direct light and its shadows, on a Lambertian floor.

use super::placing::askew;
use crate::check::{
    eye::Eye,
    layout::{Lamp, Layout},
    scene::Setup,
    shapes::Shape,
    surface::{Surface, palette},
};
use farview::{Result, glam::DVec3};

const WARM: DVec3 = DVec3::new(1.0, 0.7, 0.4);
const COOL: DVec3 = DVec3::new(0.3, 0.6, 1.0);

fn point_light(x: f64, y: f64, z: f64, candela: DVec3) -> Lamp {
    Lamp { position: DVec3::new(x, y, z), candela, range: None, casts_shadows: false, cone: None }
}

pub fn inverse_square() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add_floor(20.0)?;
    layout.add_lamp(point_light(-1.0, 1.0, 0.5, WARM * 3.0))?;
    layout.add_lamp(Lamp { cone: Some([15.0, 40.0]), ..point_light(1.2, 2.0, -1.0, COOL * 12.0) })?;
    Ok(layout.seen_by([Eye::overhead(6.0)]))
}

pub fn many_lights() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add_floor(20.0)?;
    for index in 0..49 {
        let x = f64::from(index % 7) - 3.0;
        let z = f64::from(index / 7) - 3.0;
        layout.add_lamp(Lamp { range: Some(1.5), ..point_light(x, 0.4, z, palette(index) * 0.5) })?;
    }
    Ok(Setup { view_size: [80, 48].into(), ..layout.seen_by([Eye::at(1.0, 4.0, 4.0)]) })
}

pub fn sun_shadows() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add_floor(40.0)?;
    layout.add(Shape::Cube, askew(-0.6, 0.5, 1.2, 0.5, 0.4), Surface::BLACK)?;
    layout.add(Shape::Cube, askew(0.0, 1.0, -2.5, 1.2, 1.1), Surface::BLACK)?;
    // This one is out of view, but its shadow is not.
    layout.add(Shape::Cube, askew(-3.2, 6.0, -2.2, 0.7, 2.0), Surface::BLACK)?;
    layout.add_sun(DVec3::new(-1.0, 1.5, -0.6))?;
    Ok(Setup { margin: Setup::WIDE_MARGIN, ..layout.seen_by([Eye::at(0.0, 3.0, 3.5)]) })
}

pub fn local_shadows() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add_floor(20.0)?;
    // The cubes surround the point light, so their shadows fall in five faces of its cube map.
    for (x, z) in [(-1.2, 0.1), (0.1, 1.2), (1.2, -0.2), (-0.1, -1.2)] {
        layout.add(Shape::Cube, askew(x, 0.6, z, 0.5, x + z), Surface::BLACK)?;
    }
    layout.add_lamp(Lamp { casts_shadows: true, ..point_light(0.0, 1.6, 0.0, WARM * 7.0) })?;
    let spot = point_light(1.0, 3.0, 1.0, COOL * 12.0);
    layout.add_lamp(Lamp { casts_shadows: true, cone: Some([30.0, 50.0]), ..spot })?;
    Ok(Setup { margin: Setup::WIDE_MARGIN, ..layout.seen_by([Eye::overhead(6.0)]) })
}
