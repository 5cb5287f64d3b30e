//! Lists the point and spot lights of each cluster of each view.

use super::{Lazy, spirv};
use crate::{
    Result,
    render::{batch::Band, gpu},
    vulkan::{PipelineLayout, Recorder},
};
use glam::UVec3;
use std::sync::Arc;

pub(super) struct ClusterLamps(Lazy);

impl ClusterLamps {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self(Lazy::new(layout, "cluster lamps", spirv::CLUSTER_LAMPS_COMP))
    }

    pub fn run(&self, recorder: &mut Recorder, bands: &[Band<'_>], constants: gpu::ViewConstants) -> Result<()> {
        if constants.lamp_count > 0 {
            let tiles = bands.iter().map(|band| band.tile_count(gpu::CLUSTER_TILE)).max().unwrap_or(0);
            recorder.pass("cluster lamps");
            recorder.dispatch(self.0.get()?, &constants, UVec3::new(tiles, constants.view_count, 1));
        }
        Ok(())
    }
}
