//! OpenCV's lens models, and lidars.

use crate::{Error, Result};
use derive_setters::Setters;
use glam::{DMat2, DVec2, DVec3};
use std::f64::consts::PI;

/// How a lens bends the rays of a perspective or pinhole camera, whose focal lengths and principal point still apply.
///
/// Points and rays are in OpenCV's camera frame: x right, y down and z ahead.
///
/// ```
/// # use farview::{Lens, glam::DVec3};
/// let lens = Lens::distorted(&[-0.2, 0.05, 0.0, 0.0])?;
/// let point = DVec3::new(0.3, 0.1, 1.0);
/// let ray = lens.ray(lens.project(point).unwrap()).unwrap();
/// assert!(ray.abs_diff_eq(point.normalize(), 1e-9));
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    pub(crate) is_fisheye: bool,
    pub(crate) coefficients: [f64; 12],
}

impl Lens {
    /// The model of `cv2.projectPoints`, with 4, 5, 8 or 12 coefficients: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4.
    pub fn distorted(coefficients: &[f64]) -> Result<Self> {
        Self::new(false, coefficients, &[4, 5, 8, 12], "4, 5, 8 or 12")
    }

    /// The model of `cv2.fisheye.projectPoints`, with the coefficients k1 to k4. It may see more than 180 degrees.
    pub fn fisheye(coefficients: &[f64]) -> Result<Self> {
        Self::new(true, coefficients, &[4], "4")
    }

    fn new(is_fisheye: bool, given: &[f64], counts: &[usize], wanted: &str) -> Result<Self> {
        if !counts.contains(&given.len()) {
            return Err(Error::invalid("lens", format!("it has {} coefficients, and needs {wanted}", given.len())));
        }
        if !given.iter().all(|coefficient| coefficient.abs() < 1e6) {
            return Err(Error::invalid("lens", "a coefficient is not a number between -1e6 and 1e6"));
        }
        let coefficients = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0.0));
        Ok(Self { is_fisheye, coefficients })
    }

    /// Where a point is in the picture, before the focal lengths and the principal point are applied. It is `None` behind a
    /// camera that is not a fisheye.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let aside = point.truncate();
        if self.is_fisheye {
            return Some(self.distort(aside.normalize_or_zero() * aside.length().atan2(point.z)));
        }
        (point.z > 0.0).then(|| self.distort(aside / point.z))
    }

    /// The unit direction that [`project`](Self::project) takes to this place. It is `None` beyond where the model folds back
    /// on itself, and so describes no real lens.
    pub fn ray(&self, projected: DVec2) -> Option<DVec3> {
        // Going out from the centre in steps keeps to the inside of such a fold.
        const STEPS: u32 = 4;
        let toward = |start, step| self.undistort(start, projected * f64::from(step) / f64::from(STEPS));
        let ideal = (1..=STEPS).try_fold(DVec2::ZERO, toward)?;
        if !self.is_fisheye {
            return Some(ideal.extend(1.0).normalize());
        }
        let angle = ideal.length();
        (angle < PI).then(|| (ideal.normalize_or_zero() * angle.sin()).extend(angle.cos()))
    }

    /// Newton's method.
    fn undistort(&self, mut ideal: DVec2, wanted: DVec2) -> Option<DVec2> {
        const DELTA: f64 = 1e-7;
        for _ in 0..20 {
            let here = self.distort(ideal);
            let [along_x, along_y] = DVec2::AXES.map(|axis| (self.distort(ideal + axis * DELTA) - here) / DELTA);
            let jacobian = DMat2::from_cols(along_x, along_y);
            let is_unfolded = jacobian.determinant() > 0.0 && along_x.x + along_y.y > 0.0;
            if !is_unfolded {
                return None;
            }
            if here.abs_diff_eq(wanted, 1e-11) {
                return Some(ideal);
            }
            ideal += jacobian.inverse() * (wanted - here);
        }
        None
    }

    fn distort(&self, ideal: DVec2) -> DVec2 {
        let r2 = ideal.length_squared();
        let series = |terms: &[f64]| terms.iter().rev().fold(0.0, |sum, term| (sum + term) * r2);
        if self.is_fisheye {
            return ideal * (1.0 + series(&self.coefficients[..4]));
        }
        let [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4] = self.coefficients;
        let radial = (1.0 + series(&[k1, k2, k3])) / (1.0 + series(&[k4, k5, k6]));
        let tangential = DVec2::new(p2, p1);
        let prism = DVec2::new(series(&[s1, s2]), series(&[s3, s4]));
        ideal * (radial + 2.0 * tangential.dot(ideal)) + tangential * r2 + prism
    }
}

/// A sensor that measures the distance along each of some rays.
#[derive(Clone, Debug, PartialEq, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct Lidar {
    /// In its entity's frame. They need not be of unit length.
    pub directions: Vec<DVec3>,
    /// It sees through whatever is nearer than about this many metres, such as its own housing.
    pub near: f64,
    /// A ray that hits nothing within this many metres gives infinity.
    pub far: f64,
    /// Rays look their surfaces up in pictures whose pixels are at most this wide. A ray may hit or miss an outline that is
    /// nearer to it than that.
    pub resolution_degrees: f64,
}

impl Lidar {
    /// One that sees from 5 cm to any distance, with a resolution of a quarter of a degree.
    pub fn new(directions: impl Into<Vec<DVec3>>) -> Self {
        Self { directions: directions.into(), near: 0.05, far: f64::INFINITY, resolution_degrees: 0.25 }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let invalid = |reason: String| Err(Error::invalid("lidar", reason));
        Error::check_limit("a lidar", self.directions.len() as u64, "rays", 1 << 22)?;
        if self.directions.is_empty() {
            return invalid("it has no rays".into());
        }
        if let Some(index) = self.directions.iter().position(|direction| direction.try_normalize().is_none()) {
            return invalid(format!("direction {index} is zero or not finite"));
        }
        if !(self.near > 0.0 && self.far > self.near) {
            return invalid(format!("{} to {} is not a usable range of distances", self.near, self.far));
        }
        if !(0.03..=10.0).contains(&self.resolution_degrees) {
            return invalid(format!("a resolution of {} is not between 0.03 and 10 degrees", self.resolution_degrees));
        }
        Ok(())
    }
}
