//! Turns the driver's result codes into farview's errors.

use crate::Error;
use ash::vk;

/// A trait rather than `From`, which would make `ash` part of the public API.
pub(super) trait During<T> {
    /// `activity` names what was being made or done, for the message.
    fn during(self, activity: &str) -> Result<T, Error>;
}

impl<T> During<T> for Result<T, vk::Result> {
    fn during(self, activity: &str) -> Result<T, Error> {
        self.map_err(|result| match result {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory(activity.into())
            }
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            other => Error::Driver(format!("{other:?} for {activity}")),
        })
    }
}
