//! Looking into pictures, and comparing them.

use farview::{
    Pixels, Rect, ViewProjection,
    glam::{DVec2, DVec3},
};
use std::fmt::Debug;

pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Radiance is stored in half floats, which a device may round towards zero.
pub const HALF_FLOAT: f64 = 1.5e-3;

pub trait Picture<T> {
    fn at(&self, x: u32, y: u32) -> T;
    fn middle(&self) -> T;
    /// The pixel that shows a point of the world.
    fn showing(&self, projection: &ViewProjection, point: DVec3) -> T;
    /// Each pixel with its coordinates.
    fn pixels(&self) -> impl Iterator<Item = (DVec2, T)>;
    fn count(&self, value: T) -> usize;
    fn crop(&self, rect: Rect) -> Self;
}

impl<T: Copy + PartialEq> Picture<T> for Pixels<T> {
    #[track_caller]
    fn at(&self, x: u32, y: u32) -> T {
        self.get(x, y).expect("the pixel is in the picture")
    }

    fn middle(&self) -> T {
        self.at(self.width / 2, self.height / 2)
    }

    #[track_caller]
    fn showing(&self, projection: &ViewProjection, point: DVec3) -> T {
        let pixel = projection.project(point).expect("the point is in front of the camera").round();
        assert!(pixel.x >= 0.0 && pixel.y >= 0.0, "{point} is outside the picture");
        self.at(pixel.x as u32, pixel.y as u32)
    }

    fn pixels(&self) -> impl Iterator<Item = (DVec2, T)> {
        (0..).zip(&self.data).map(|(i, &value)| (DVec2::new((i % self.width).into(), (i / self.width).into()), value))
    }

    fn count(&self, value: T) -> usize {
        self.data.iter().filter(|&&pixel| pixel == value).count()
    }

    fn crop(&self, rect: Rect) -> Self {
        let mut part = self.clone();
        part.width = rect.width;
        part.height = rect.height;
        part.data = self.pixels().filter(|&(at, _)| covers(rect, at)).map(|(_, value)| value).collect();
        assert_eq!(part.data.len() as u32, rect.width * rect.height, "{rect:?} is outside the picture");
        part
    }
}

pub fn covers(rect: Rect, pixel: DVec2) -> bool {
    let inside = pixel - DVec2::new(rect.x.into(), rect.y.into());
    inside.min_element() >= 0.0 && inside.x < rect.width.into() && inside.y < rect.height.into()
}

/// The first three channels of a radiance or a normal.
pub fn vector<const N: usize>(pixel: [f32; N]) -> DVec3 {
    DVec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into())
}

pub fn encode_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// The greatest difference in any channel.
pub fn steps_between(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

/// Over all pixels and colour channels, in 8-bit steps.
pub fn mean_difference(a: &Pixels<[u8; 4]>, b: &Pixels<[u8; 4]>) -> f64 {
    let steps =
        a.data.iter().zip(&b.data).flat_map(|(a, b)| (0..3).map(|channel| f64::from(a[channel].abs_diff(b[channel]))));
    steps.sum::<f64>() / (3 * a.data.len()) as f64
}

/// Each channel is within `tolerance` of the largest expected one.
#[track_caller]
pub fn assert_near(actual: DVec3, expected: DVec3, tolerance: f64, what: &str) {
    let allowed = tolerance * expected.abs().max_element();
    assert!(actual.abs_diff_eq(expected, allowed), "{what}: {actual} is not within {allowed} of {expected}");
}

#[track_caller]
pub fn assert_same<T: Copy + PartialEq + Debug>(actual: &Pixels<T>, expected: &Pixels<T>, what: &str) {
    assert_differences(actual, expected, 0, |a, b| a != b, what);
}

/// Within one 8-bit step, bar one pixel in 500: rounding may put an edge on either side of a pixel's centre.
#[track_caller]
pub fn assert_alike(actual: &Pixels<[u8; 4]>, expected: &Pixels<[u8; 4]>, what: &str) {
    assert_differences(actual, expected, expected.data.len() / 500, |a, b| steps_between(a, b) > 1, what);
}

/// Guards a comparison against passing on two blank pictures.
#[track_caller]
pub fn assert_detailed(picture: &Pixels<[u8; 4]>) {
    let colors: std::collections::HashSet<_> = picture.data.iter().collect();
    assert!(colors.len() > 20, "the picture has only {} colours", colors.len());
}

#[track_caller]
fn assert_differences<T: Copy + PartialEq + Debug>(
    actual: &Pixels<T>,
    expected: &Pixels<T>,
    allowed: usize,
    differ: impl Fn(T, T) -> bool,
    what: &str,
) {
    assert_eq!((actual.width, actual.height), (expected.width, expected.height), "{what}");
    let wrong: Vec<_> = actual.pixels().zip(&expected.data).filter(|&((_, a), &b)| differ(a, b)).collect();
    if let Some(((at, a), b)) = wrong.get(allowed) {
        panic!("{what}: {} pixels differ, such as {at}, which is {a:?} and not {b:?}", wrong.len());
    }
}
