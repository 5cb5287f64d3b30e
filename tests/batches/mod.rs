//! Batches of worlds, and views of many ordinary worlds in one frame.

mod alone;
mod labels;
mod sensors;
mod stacking;
mod steps;
mod values;

use crate::support::*;
use farview::{Batch, BatchOptions, BatchOutput, Pictures, Pixels, RenderViewId, prelude::*};

const SIZE: u32 = 48;

fn pose_of(transform: Transform) -> [f64; 7] {
    let [x, y, z] = transform.translation.into();
    let [qx, qy, qz, qw] = transform.rotation.into();
    [x, y, z, qx, qy, qz, qw]
}

/// A different place and turn over a yard's floor for each number.
fn scattered(number: usize) -> Transform {
    let angle = number as f64 * 2.4;
    let rotation = DQuat::from_axis_angle(direction(angle * 20.0, angle * 70.0), angle);
    Transform::from_xyz(angle.cos() * 0.9, 0.8 + angle.sin() * 0.2, (angle * 1.7).sin() * 0.8).with_rotation(rotation)
}

/// With the shadows that [`Gpu::lone_view`] has.
fn options(worlds: usize, bodies: &[Entity], outputs: &[BatchOutput]) -> BatchOptions {
    let mut options = BatchOptions::new(worlds as u32, SIZE, SIZE).with_bodies(bodies).with_outputs(outputs);
    options.settings.shadows = Some(SMALL_SHADOWS);
    options
}

impl Gpu {
    #[track_caller]
    fn batch(&mut self, options: &BatchOptions) -> Batch {
        let session = &mut **self;
        Batch::new(&mut session.renderer, &mut session.world, options).unwrap()
    }

    #[track_caller]
    fn step(&mut self, batch: &mut Batch, poses: &[Transform]) -> Pictures {
        let poses = Vec::from_iter(poses.iter().copied().map(pose_of));
        batch.render(&mut self.renderer, &poses[..]).unwrap()
    }

    /// An ordinary view with the settings of a batch.
    fn twin_view(&mut self, options: &BatchOptions, camera: Entity) -> RenderViewId {
        let view = self.lone_view(SIZE, camera);
        self.view(view).settings = options.settings.clone();
        view
    }

    /// Gives an entity a pose, and leaves it its scale.
    fn put(&mut self, entity: Entity, pose: Transform) {
        let own = self.world.get_mut::<Transform>(entity).unwrap();
        *own = pose.with_scale(own.scale);
    }
}

/// One picture of an output, counted over the worlds and their cameras.
#[track_caller]
fn picture<T: bytemuck::Pod>(pictures: &Pictures, output: BatchOutput, index: usize) -> &[T] {
    pictures.get(output).unwrap().chunks((SIZE * SIZE) as usize).nth(index).unwrap()
}

/// The same in the form of `like`.
#[track_caller]
fn pixels<T: bytemuck::Pod>(pictures: &Pictures, output: BatchOutput, index: usize, like: &Pixels<T>) -> Pixels<T> {
    changed(like.clone(), |pixels| pixels.data = picture(pictures, output, index).to_vec())
}

#[track_caller]
fn assert_colors(pictures: &Pictures, index: usize, expected: &Pixels<[u8; 4]>, what: &str) {
    assert_detailed(expected);
    assert_alike(&pixels(pictures, BatchOutput::Color, index, expected), expected, &format!("{what}, picture {index}"));
}

/// Bar one pixel in 500, at an edge.
#[track_caller]
fn assert_mostly<T: Copy + std::fmt::Debug, U: Copy + std::fmt::Debug>(
    actual: &[T],
    expected: &[U],
    agree: impl Fn(T, U) -> bool,
    what: &str,
) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    let wrong = Vec::from_iter(actual.iter().zip(expected).enumerate().filter(|&(_, (&a, &b))| !agree(a, b)));
    assert!(
        wrong.len() <= actual.len() / 500,
        "{what}: {} differ, such as {:?}",
        wrong.len(),
        &wrong[..wrong.len().min(4)]
    );
}

fn same_depth(a: f32, b: f32) -> bool {
    a == b || (a - b).abs() < 1e-4
}
