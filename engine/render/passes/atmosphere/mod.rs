//! The atmosphere (Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere Rendering Technique"), and
//! analytic exponential height fog.
//!
//! Once a frame, each view's look-up tables (LUTs) are brought up to date. The `aerial_perspective` pass then puts the
//! haze in front of what has been shaded.

mod fog;
mod handle;
mod luts;
mod observer;

pub(super) use handle::{Atmospheres, check, update_luts};
