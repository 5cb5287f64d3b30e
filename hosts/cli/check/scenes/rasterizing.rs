//! Scenes for culling, clipping, rasterising and the depth test. Their surfaces are unlit.

use super::placing::{askew, placed, upright};
use crate::check::{
    eye::{Eye, Lens},
    layout::Layout,
    scene::Setup,
    shapes::Shape,
    surface::{Surface, palette},
};
use farview::{
    Mesh, MeshHandle, MeshRenderer, Result, Transform,
    glam::{DQuat, DVec3, UVec2, Vec3},
};

fn colored(index: u32) -> Surface {
    Surface::unlit(palette(index))
}

pub fn depth() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add(Shape::Cube, askew(-0.4, -0.7, 0.0, 1.2, 0.6), colored(0))?;
    layout.add(Shape::Cube, askew(0.4, -0.6, 0.0, 1.2, 2.0), colored(1))?;
    // Each pair of squares looks the same size. Its two are a ten-thousandth of their distance apart, and the pairs
    // differ in which one is spawned first.
    for (pair, distance) in (0..).zip([0.5, 100.0, 1e4, 1e6]) {
        let x = (f64::from(pair) - 1.5) * 0.25;
        for square in 0..2 {
            let distance = distance * (1.0 + 1e-4 * f64::from((pair + square) % 2));
            let y = 0.22 + 0.07 * f64::from(square);
            let place = upright(x * distance, y * distance, 4.0 - distance, 0.2 * distance, 0.0);
            layout.add(Shape::Square, place, colored(2 + 2 * pair + square))?;
        }
    }
    // Views of up to 160x160 pixels read their depths in another way, which the other scenes test.
    Ok(Setup { view_size: UVec2::new(200, 162), ..layout.seen_by([Eye::at(0.0, 0.0, 4.0)]) })
}

pub fn near_plane() -> Result<Setup> {
    let mut layout = Layout::new();
    // The floor reaches far behind the camera, and far beyond any guard band.
    layout.add(Shape::Square, placed(0.0, -0.3, 0.0, 2000.0), colored(0))?;
    // The near plane cuts both cubes open. Only the double-sided one shows its inside.
    layout.add(Shape::Cube, askew(-0.25, 0.15, 1.0, 0.3, 0.7), Surface { is_double_sided: true, ..colored(1) })?;
    layout.add(Shape::Cube, askew(0.25, 0.15, 0.95, 0.3, 0.9), colored(2))?;
    // The camera lies in this square's plane, so it covers no pixel and its triangles have no area.
    let edge_on = placed(0.0, 0.0, 0.0, 9.0).with_rotation(DQuat::from_rotation_z(90_f64.to_radians()));
    let material = Surface { is_double_sided: true, ..colored(3) }.material()?;
    layout.world.spawn((edge_on, MeshRenderer::with_material(Shape::Square.primitive(), material)));
    Ok(layout.seen_by([Eye { near: 1.0, ..Eye::at(0.0, 0.0, 2.0) }]))
}

pub fn cracks() -> Result<Setup> {
    // Wide rows lie between narrow ones, so triangles that go to different rasterisers share edges.
    let lines = [0, 1, 2, 40, 41, 43, 44, 64, 65, 66, 68, 110, 111, 150, 151, 152, 156, 200, 201, 255, 256];
    let mesh = divided_cube(&lines.map(|line| line as f32 / 256.0 - 0.5))?;
    let mut layout = Layout::new();
    layout.add_mesh(mesh, Shape::Cube, Transform::IDENTITY, Surface { is_double_sided: true, ..colored(0) })?;

    let inside = Eye { lens: Lens::Perspective(110.0), ..Eye::at(0.1, 0.15, 0.2) };
    // Here many edges pass exactly through pixel centres, where the fill rule decides.
    let mut aligned = Eye::overhead(1.0);
    aligned.pose.translation += DVec3::new(1.0, 0.0, 1.0) / 256.0;
    let eyes = [Eye::at(0.9, 0.8, 1.2), Eye::at(-0.5, -0.3, 1.3), inside, aligned];
    Ok(Setup { view_size: UVec2::splat(128), ..layout.seen_by(eyes) })
}

pub fn detail() -> Result<Setup> {
    let ball = MeshHandle::new(Mesh::uv_sphere(0.5, 128, 64));
    let mut layout = Layout::new();
    let places = [placed(-0.6, 0.0, 2.0, 1.3), placed(1.0, 0.9, 0.0, 1.4), placed(2.5, -2.5, -6.0, 1.6)];
    for (index, place) in (0..).zip(places) {
        layout.add_mesh(&ball, Shape::Ball, place, colored(index))?;
    }
    let mut setup = layout.seen_by([Eye::at(0.0, 0.0, 4.0)]);
    setup.settings.detail_error = 1.0;
    Ok(Setup { margin: Setup::WIDE_MARGIN, ..setup })
}

pub fn occlusion() -> Result<Setup> {
    // A view has occlusion culling only if the scene has several triangles for each of its pixels.
    let lines: Vec<f32> = (0..=32).map(|line| line as f32 / 32.0 - 0.5).collect();
    let cube = MeshHandle::new(divided_cube(&lines)?);
    let mut layout = Layout::new();
    for index in 0..9 {
        let x = (f64::from(index % 3) - 1.0) * 1.5;
        let y = (f64::from(index / 3) - 1.0) * 1.5;
        layout.add_mesh(&cube, Shape::Cube, askew(x, y, -2.0, 0.9, f64::from(index)), colored(index))?;
    }
    // From where the warm-up frame is drawn, this wall hides the cubes that the judged frame must show.
    layout.add(Shape::Square, upright(0.55, 0.0, 3.5, 1.0, 0.0), colored(9))?;
    Ok(Setup { realtime_frames: Some(1), ..layout.seen_by([Eye::at(0.0, 0.0, 4.0)]) })
}

/// A closed unit cube whose faces are divided along `lines`, which rise from -0.5 to 0.5. It has no T-junctions.
fn divided_cube(lines: &[f32]) -> Result<Mesh> {
    let count = lines.len() as u32;
    let mut positions = Vec::new();
    let mut indices = Vec::new();
    for axis in 0..3 {
        let next = Vec3::AXES[(axis + 1) % 3];
        let last = Vec3::AXES[(axis + 2) % 3];
        for (right, up) in [(next, last), (last, next)] {
            let first = positions.len() as u32;
            for &y in lines {
                positions.extend(lines.iter().map(|&x| (right.cross(up) * 0.5 + right * x + up * y).to_array()));
            }
            for row in 0..count - 1 {
                for corner in (0..count - 1).map(|column| first + row * count + column) {
                    indices.extend([0, 1, count + 1, 0, count + 1, count].map(|offset| corner + offset));
                }
            }
        }
    }
    Mesh::from_positions(positions, indices)
}
