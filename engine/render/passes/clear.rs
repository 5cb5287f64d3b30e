//! Gives a target its clear colour.

use super::target::Target;
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, RenderConfig},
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
    let squares = target.0.size().map(|pixels| pixels.div_ceil(gpu::CLEAR_SQUARE));
    match shader {
        Some(shader) => pass.dispatch(shader, &constants, squares.extend(1)),
        None => pass.transfer().map(|recorder| recorder.clear(target.0, color)),
    }
}
