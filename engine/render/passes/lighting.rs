//! The handles that every pass which lights a surface needs.

use super::{atmosphere::Atmospheres, exposure::Exposures, lights::Lights};
use crate::render::graph::ViewBuffers;

#[derive(Clone, Copy)]
pub(super) struct Lighting<'a> {
    pub lights: &'a Lights,
    pub clusters: &'a ViewBuffers,
    pub atmosphere: &'a Atmospheres,
    pub exposure: &'a Exposures,
}
