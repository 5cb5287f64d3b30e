//! What a batch of worlds is made from.

use super::output::BatchOutput;
use crate::{
    assets::{Camera, Color, Lens, Lidar, Transform},
    settings::RenderViewSettings,
    snapshot::{Mount, Rig},
};
use glam::UVec2;

pub(crate) struct WorldsDesc {
    pub rig: Rig,
    pub worlds: u32,
    pub size: UVec2,
    /// The cameras, and then the lidars.
    pub sensors: Vec<SensorDesc>,
    pub outputs: Vec<BatchOutput>,
    pub settings: RenderViewSettings,
    pub background: Color,
    pub seed: u64,
}

pub(crate) struct SensorDesc {
    pub mount: Mount,
    /// In the world, at rest.
    pub pose: Transform,
    pub kind: SensorKind,
}

pub(crate) enum SensorKind {
    Camera(Camera, Option<Lens>),
    Lidar(Lidar),
}

impl WorldsDesc {
    pub fn camera_count(&self) -> u32 {
        self.sensors.iter().filter(|sensor| matches!(sensor.kind, SensorKind::Camera(..))).count() as u32
    }

    /// Of all the lidars.
    pub(super) fn ray_count(&self) -> u32 {
        let rays =
            |sensor: &SensorDesc| if let SensorKind::Lidar(lidar) = &sensor.kind { lidar.directions.len() } else { 0 };
        self.sensors.iter().map(rays).sum::<usize>() as u32
    }

    pub(super) fn has(&self, output: BatchOutput) -> bool {
        self.outputs.contains(&output)
    }

    /// Whether the shaders write it. Boxes are found from ids.
    pub(super) fn writes(&self, output: BatchOutput) -> bool {
        self.has(output) || output == BatchOutput::Ids && self.has(BatchOutput::Boxes)
    }

    /// The dimensions of an output in one world.
    pub fn shape(&self, output: BatchOutput) -> Vec<usize> {
        let cameras = self.camera_count() as usize;
        let labels = self.rig.labels.len();
        let picture = |channels: &[usize]| [&[cameras, self.size.y as usize, self.size.x as usize], channels].concat();
        match output {
            BatchOutput::Color => picture(&[4]),
            BatchOutput::Radiance | BatchOutput::Normals => picture(&[3]),
            BatchOutput::Depth | BatchOutput::Ids | BatchOutput::Classes => picture(&[]),
            BatchOutput::Flow => picture(&[2]),
            BatchOutput::Ranges => vec![self.ray_count() as usize],
            BatchOutput::Boxes => vec![cameras, labels, 6],
            BatchOutput::Poses => vec![cameras, labels, 4, 4],
            BatchOutput::Intrinsics => vec![cameras, 3, 3],
            BatchOutput::Extrinsics => vec![cameras, 4, 4],
        }
    }

    pub fn bytes_per_world(&self, output: BatchOutput) -> u64 {
        let element_bytes = if output == BatchOutput::Color { 1 } else { 4 };
        self.shape(output).into_iter().fold(element_bytes, |bytes: u64, length| bytes.saturating_mul(length as u64))
    }
}
