//! Ray-traced light: the reference against closed forms, and the realtime path against the reference.

mod accuracy;
mod geometry;
mod history;
mod policy;
mod reference;

use crate::support::*;
use farview::{AntiAliasing, Exposure, GiMode, GiPath, Pixels, Rect, RenderViewId, ViewCamera, prelude::*};

const WALL: Color = Color::rgb(0.73, 0.73, 0.73);

impl Gpu {
    /// Exposed for a few nits, and sampled at pixel centres.
    fn traced_view(&mut self, size: u32, camera: impl Into<ViewCamera>, samples: u32) -> RenderViewId {
        let view = self.lone_view(size, camera);
        let settings = &mut self.view(view).settings;
        settings.gi = Some(GiMode::RayTraced);
        settings.samples = Some(samples);
        settings.exposure = Some(Exposure::Ev100(0.0));
        settings.anti_aliasing = Some(AntiAliasing::None);
        view
    }

    fn reference_view(&mut self, size: u32, camera: impl Into<ViewCamera>, samples: u32) -> RenderViewId {
        let view = self.traced_view(size, camera, samples);
        self.view(view).settings.reference = Some(true);
        view
    }

    /// The radiance of the last of so many realtime frames.
    #[track_caller]
    fn after_frames(&mut self, view: RenderViewId, count: u32) -> Pixels<[f32; 4]> {
        (1..count).for_each(|_| self.run_frame(Frame::realtime(0.0)).unwrap());
        self.color_and_radiance(view, Frame::realtime(0.0)).1
    }

    /// Leaves the view ready for rays, with no history.
    #[track_caller]
    fn warm_up(&mut self, view: RenderViewId) {
        self.frame();
        assert_eq!(self.stack(view).effective_gi, GiPath::RayTraced);
        self.view(view).cut_history();
    }
}

/// A square of `size` metres that faces along `normal`.
fn sheet(middle: DVec3, normal: DVec3, size: f64) -> Transform {
    let turn = DQuat::from_rotation_arc(DVec3::Y, normal);
    Transform::from_translation(middle).with_rotation(turn).with_scale(DVec3::splat(size))
}

/// The six sides of a cube of two metres, facing inwards.
fn inner_walls() -> [(DVec3, Transform); 6] {
    let ways = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
    ways.map(|way| (way, sheet(way, -way, 2.0)))
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Panel,
    Point,
}

#[derive(Clone, Copy)]
struct Cornell {
    light: Entity,
    tall_block: Entity,
    camera: Entity,
}

/// A closed room with a red wall to the left, a green one to the right, and two blocks. Its radiance does not depend
/// on the root's scale, which must be even.
fn cornell(world: &mut World, root: Transform, source: Source) -> Cornell {
    let metres = root.scale.x;
    let root = world.spawn((root,));
    let mut add = |at, shape, material| world.spawn_child(root, (at, MeshRenderer::with_material(shape, material)));
    for (way, wall) in inner_walls() {
        let red = Color::rgb(0.65, 0.05, 0.05);
        let green = Color::rgb(0.12, 0.45, 0.15);
        let color = [red, WALL, green][(way.x + 1.0) as usize];
        add(wall, PrimitiveShape::Plane, Material::diffuse(color)).unwrap();
    }
    let [tall_block, _] = [(-0.35, -0.4, 1.2, 0.3), (0.35, 0.0, 0.6, -0.3)].map(|(x, z, height, turn)| {
        let at = Transform::from_xyz(x, height / 2.0 - 1.0, z).with_rotation(DQuat::from_rotation_y(turn));
        add(at.with_scale(DVec3::new(0.55, height, 0.55)), PrimitiveShape::Cube, Material::diffuse(WALL)).unwrap()
    });
    let light = match source {
        Source::Panel => add(sheet(DVec3::Y * 0.99, DVec3::NEG_Y, 0.5), PrimitiveShape::Plane, glowing(WALL, 20.0)),
        Source::Point => {
            let lamp = changed(PointLight::new((metres * metres) as f32), |lamp| lamp.radius = 0.01 * metres as f32);
            world.spawn_child(root, (Transform::from_xyz(0.0, 0.6, 0.2), lamp))
        }
    };
    let pose = Transform::from_xyz(0.05, 0.0, 0.95).looking_at(DVec3::new(0.0, -0.25, 0.0), DVec3::Y);
    let lens = changed(farview::Perspective::default(), |lens| {
        lens.fov_y_degrees = 90.0;
        lens.z_near = 0.05 * metres;
    });
    let camera = world.spawn_child(root, (pose, Camera::Perspective(lens))).unwrap();
    Cornell { light: light.unwrap(), tall_block, camera }
}

fn mean(picture: &Pixels<[f32; 4]>) -> DVec3 {
    picture.data.iter().map(|&pixel| vector(pixel)).sum::<DVec3>() / picture.data.len() as f64
}

/// The mean relative error over blocks of 8x8 pixels.
fn block_error(actual: &Pixels<[f32; 4]>, expected: &Pixels<[f32; 4]>) -> f64 {
    let across = expected.width / 8;
    let down = expected.height / 8;
    let errors = (0..across * down).map(|block| {
        let rect = Rect::new((block % across * 8) as i32, (block / across * 8) as i32, 8, 8);
        let [actual, expected] = [actual, expected].map(|picture| mean(&picture.crop(rect)));
        assert!(expected.max_element() > 0.0, "{rect:?} is not lit");
        (actual - expected).abs().element_sum() / expected.element_sum()
    });
    errors.sum::<f64>() / f64::from(across * down)
}
