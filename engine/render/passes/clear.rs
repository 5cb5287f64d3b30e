//! Gives a target its clear colour.

use super::target::Target;
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, RenderConfig, tiles_of},
        shaders,
    },
    vulkan::Shader,
};
use glam::Vec4;

/// `None` where the driver's own clear is used.
pub(super) fn shader(config: &RenderConfig) -> Option<Shader> {
    config.profile.clears_in_compute.then_some(shaders::CLEAR_COMP)
}

pub(in crate::render) fn clear(graph: &mut Graph, target: &Target, color: Vec4) -> Result<()> {
    let shader = shader(graph.config());
    let mut pass = graph.pass("clear");
    let constants = gpu::ClearConstants { color: color.into(), image: pass.write(target).image };
    match shader {
        Some(shader) => pass.dispatch(shader, &constants, tiles_of(target.0.size())),
        None => pass.transfer().map(|recorder| recorder.clear(target.0, color)),
    }
}
