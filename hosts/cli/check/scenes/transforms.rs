//! Scenes for the transforms between a mesh and the screen. Their shadows show whether shadow maps and rays agree.

use super::placing::{askew, placed};
use crate::check::{
    eye::{Eye, Lens},
    layout::Layout,
    scene::Setup,
    shapes::Shape,
    surface::{Surface, palette},
};
use farview::{
    Mesh, MeshRenderer, MorphTarget, MorphWeights, Result, ShadowSettings, Skin, Transform,
    glam::{DAffine3, DVec2, DVec3, UVec2},
};

const SUN: DVec3 = DVec3::new(-1.0, 1.5, -0.6);

pub fn views() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add(Shape::Square, placed(0.0, -0.8, 0.0, 4.0), Surface::unlit(palette(0)))?;
    layout.add(Shape::Cube, askew(-0.5, 0.0, 0.0, 1.0, 0.5), Surface::unlit(palette(1)))?;
    layout.add(Shape::Cube, askew(0.8, 0.0, 0.3, 0.7, 1.5), Surface::unlit(palette(2)))?;
    let off_centre = Lens::Pinhole { focal: DVec2::new(50.0, 40.0), center: DVec2::new(15.25, 22.5) };
    let lenses = [Lens::Perspective(50.0), Lens::Orthographic(3.0), off_centre];
    let eye = |index: usize| {
        let around = DVec2::from_angle(0.7 * index as f64) * 3.0;
        Eye { lens: lenses[index % lenses.len()], ..Eye::at(around.x, 1.5, around.y) }
    };
    // No workgroup size divides these, so each view ends in partial workgroups that must not write into the next.
    Ok(Setup { view_size: UVec2::new(45, 37), ..layout.seen_by(Vec::from_iter((0..9).map(eye))) })
}

pub fn far_origin() -> Result<Setup> {
    let mut layout = Layout::at(DVec3::new(1e9 + 0.3, -1e9 - 0.7, 1e9 + 0.1));
    layout.add_floor(0.5)?;
    layout.add(Shape::Cube, askew(-0.04, 0.03, 0.0, 0.03, 0.5), Surface::BLACK)?;
    layout.add(Shape::Cube, askew(0.02, 0.03, -0.03, 0.03, 1.3), Surface::BLACK)?;
    layout.add_sun(SUN)?;
    let mut setup = layout.seen_by([Eye { near: 0.01, ..Eye::at(0.0, 0.15, 0.1) }]);
    setup.settings.shadows = ShadowSettings::new(1, 1024, 0.5);
    Ok(Setup { margin: Setup::WIDE_MARGIN, ..setup })
}

pub fn scales() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add_floor(20.0)?;
    // A mirrored cube with the wrong winding would show the depths and normals of its far side.
    for (x, scale) in [(-1.8, [-1.0, 0.8, 0.6]), (-0.2, [0.6, -1.0, -0.8]), (1.4, [-0.8, -0.6, -1.0])] {
        layout.add(Shape::Cube, askew(x, 0.8, -0.5, 1.0, x).with_scale(scale.into()), Surface::BLACK)?;
    }
    // The formula does not know of this cube, because it must be neither seen nor hit by a ray.
    let collapsed = MeshRenderer::with_material(Shape::Cube.primitive(), Surface::BLACK.material()?);
    layout.world.spawn((placed(0.0, 1.0, 1.0, 0.0), collapsed));
    layout.add_sun(SUN)?;
    let setup = layout.seen_by([Eye { lens: Lens::Perspective(36.0), ..Eye::at(0.0, 4.5, 3.5) }]);
    Ok(Setup { view_size: UVec2::new(160, 112), margin: Setup::WIDE_MARGIN, draws_warning: true, ..setup })
}

/// Each cube is deformed into a box. The formula is given that box, and the entity gets the cube's rest pose.
pub fn deformation() -> Result<Setup> {
    let mut layout = Layout::new();
    layout.add_floor(20.0)?;
    let cube = Mesh::cube();

    // The top follows the upper joint by three quarters, so lifting that joint by 1 m makes the cube 1.75 m tall.
    let rest = Transform::from_xyz(-1.5, 0.5, 0.0);
    let lower = layout.world.spawn_child(layout.root, (rest,))?;
    let upper = layout.world.spawn_child(lower, (Transform::from_xyz(0.0, 1.0, 0.0),))?;
    let weights = per_vertex(&cube, |[_, y, _]| if y > 0.0 { [0.25, 0.75, 0.0, 0.0] } else { [1.0, 0.0, 0.0, 0.0] });
    let mesh = cube.clone().with_joints(per_vertex(&cube, |_| [0, 1, 0, 0]), weights)?;
    let tall = Transform::from_xyz(-1.5, 0.875, 0.0).with_scale(DVec3::new(1.0, 1.75, 1.0));
    let skinned = layout.add_mesh(mesh, Shape::Cube, tall, Surface::BLACK)?;
    layout.world.insert(skinned, (rest, Skin::new([lower, upper].map(|joint| (joint, DAffine3::IDENTITY)))))?;

    // The target moves the front by 2 m, so a weight of 0.4 makes the cube 1.8 m long.
    let offsets = per_vertex(&cube, |[_, _, z]| [0.0, 0.0, if z > 0.0 { 2.0 } else { 0.0 }]);
    let mesh = cube.with_morph_target(MorphTarget::default().with_positions(offsets))?;
    let long = Transform::from_xyz(1.0, 0.5, -0.6).with_scale(DVec3::new(1.0, 1.0, 1.8));
    let morphed = layout.add_mesh(mesh, Shape::Cube, long, Surface::BLACK)?;
    layout.world.insert(morphed, (Transform::from_xyz(1.0, 0.5, -1.0), MorphWeights(vec![0.4])))?;

    layout.add_sun(SUN)?;
    Ok(Setup { margin: Setup::WIDE_MARGIN, ..layout.seen_by([Eye::at(0.5, 4.5, 4.0)]) })
}

fn per_vertex<T>(mesh: &Mesh, value_at: impl Fn([f32; 3]) -> T) -> Vec<T> {
    mesh.positions().iter().copied().map(value_at).collect()
}
