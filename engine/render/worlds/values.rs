//! The values in which the worlds of a batch differ, besides their poses.

use super::{gpu_worlds::GpuWorlds, tables::room_for};
use crate::{
    Error, Result,
    render::{gpu, renderer::Renderer},
};
use std::ops::RangeInclusive;

/// Something that each world of a [`Batch`](crate::Batch) can have of its own. It is an array of `f32` whose first axis is the
/// worlds, and the rest are given here. NaN stands for the scene's value.
///
/// A body's value applies to all that follows that body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum WorldValue {
    /// `[bodies, 3]`: the scale along the body's axes, in place of the one that it has in the world at rest.
    Scale = gpu::VALUE_SCALE,
    /// `[bodies]`: 0 hides it.
    Visible = gpu::VALUE_VISIBLE,
    /// `[bodies, 3]`: its materials' linear albedo, from 0 to 1. Textures still multiply it.
    Color = gpu::VALUE_COLOR,
    /// `[bodies]`: its materials' roughness, from 0 to 1.
    Roughness = gpu::VALUE_ROUGHNESS,
    /// `[bodies]`: an index into [`BatchOptions::materials`](crate::BatchOptions::materials), or -1 for its own.
    Material = gpu::VALUE_MATERIAL,
    /// `[bodies]`: an index into [`BatchOptions::meshes`](crate::BatchOptions::meshes), or -1 for its own. The mesh takes the
    /// place of the body's first, and any others are hidden.
    Mesh = gpu::VALUE_MESH,
    /// `[lights, 3]`: the linear colour of each of [`Batch::lights`](crate::Batch::lights).
    LightColor = gpu::VALUE_LIGHT_COLOR,
    /// `[lights]`: its intensity, in its own unit.
    LightIntensity = gpu::VALUE_LIGHT_INTENSITY,
    /// `[cameras, 4]`: fx, fy, cx and cy, in pixels of the outputs.
    Intrinsics = gpu::VALUE_INTRINSICS,
    /// `[4]`: the background's linear colour and its alpha, from 0 to 1.
    Background = gpu::VALUE_BACKGROUND,
}

impl GpuWorlds {
    /// The dimensions of a value in one world.
    pub fn value_shape(&self, value: WorldValue) -> Vec<usize> {
        let bodies = self.desc.rig.rest_scales.len();
        let lights = self.desc.rig.lights.len();
        match value {
            WorldValue::Scale | WorldValue::Color => vec![bodies, 3],
            WorldValue::Visible | WorldValue::Roughness | WorldValue::Material | WorldValue::Mesh => vec![bodies],
            WorldValue::LightColor => vec![lights, 3],
            WorldValue::LightIntensity => vec![lights],
            WorldValue::Intrinsics => vec![self.desc.camera_count() as usize, 4],
            WorldValue::Background => vec![4],
        }
    }

    pub fn set(
        &mut self,
        renderer: &mut Renderer,
        value: WorldValue,
        worlds: Option<&[u32]>,
        numbers: &[f32],
    ) -> Result<()> {
        self.check_renderer(renderer)?;
        let count = self.check_worlds(worlds)? as usize;
        let per_world: usize = self.value_shape(value).iter().product();
        if numbers.len() != count * per_world {
            let reason = format!("{value:?} has {} numbers, and {count} worlds need {per_world} each", numbers.len());
            return Err(Error::invalid("values", reason));
        }
        if numbers.is_empty() {
            return Ok(());
        }
        self.check_numbers(value, numbers)?;

        if self.values[value as usize].is_none() {
            let unset = vec![f32::NAN; self.desc.worlds as usize * per_world];
            let buffer = self.submit(renderer, |graph, _| {
                let buffer = room_for::<f32>(graph, "the values of a batch's worlds", unset.len() as u64)?;
                graph.upload_pass().upload(&buffer, &unset).map(|()| buffer)
            })?;
            self.tables.worlds.values[value as usize] = buffer.index();
            self.values[value as usize] = Some(buffer);
        }
        let buffer = self.values[value as usize].take().expect("it was just made");
        let outcome = self.submit(renderer, |graph, parts| {
            parts.tables.upload_worlds(graph)?;
            let recorder = graph.upload_pass();
            let Some(worlds) = worlds else { return recorder.upload(&buffer, numbers) };
            let mut rows = worlds.iter().zip(numbers.chunks(per_world));
            rows.try_for_each(|(&world, row)| {
                recorder.upload_from(&buffer, u64::from(world) * size_of_val(row) as u64, row)
            })
        });
        self.values[value as usize] = Some(buffer);
        outcome
    }

    fn check_numbers(&self, value: WorldValue, numbers: &[f32]) -> Result<()> {
        let invalid = |reason: String| Err(Error::invalid("values", reason));
        let has_atmosphere =
            self.stacks.iter().filter_map(|stacks| stacks.shaded).any(|stack| stack.settings.atmosphere);
        for (index, &number) in numbers.iter().enumerate().filter(|(_, number)| !number.is_nan()) {
            let range = self.range_of(value, index);
            if !range.contains(&number) {
                return invalid(format!(
                    "{value:?} has {number}, which is not between {} and {}",
                    range.start(),
                    range.end()
                ));
            }
            match value {
                WorldValue::Material | WorldValue::Mesh if number.fract() != 0.0 => {
                    return invalid(format!("{value:?} has {number}, which is not a whole number"));
                }
                WorldValue::Intrinsics
                    if self.sensors[index / 4 % self.desc.camera_count() as usize].lens.is_some() =>
                {
                    return invalid("a camera with a lens has the same intrinsics in every world".into());
                }
                WorldValue::LightColor | WorldValue::LightIntensity if has_atmosphere => {
                    return invalid("the lights of a scene with an atmosphere are the same in every world".into());
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// What is allowed at an index of a value's array.
    fn range_of(&self, value: WorldValue, index: usize) -> RangeInclusive<f32> {
        match value {
            WorldValue::Scale => -1e9..=1e9,
            WorldValue::Visible | WorldValue::Color | WorldValue::Roughness | WorldValue::Background => 0.0..=1.0,
            WorldValue::Material => -1.0..=self.desc.rig.material_choices.len() as f32 - 1.0,
            WorldValue::Mesh => -1.0..=self.desc.rig.mesh_choices.len() as f32 - 1.0,
            WorldValue::LightColor => 0.0..=1e6,
            WorldValue::LightIntensity => 0.0..=1e15,
            WorldValue::Intrinsics if index % 4 < 2 => 1e-3..=1e7,
            WorldValue::Intrinsics => -1e6..=1e6,
        }
    }

    /// Forgets the last step of some worlds, or of all.
    pub fn cut_history(&mut self, renderer: &mut Renderer, worlds: Option<&[u32]>) -> Result<()> {
        self.check_renderer(renderer)?;
        self.check_worlds(worlds)?;
        self.submit(renderer, |graph, parts| {
            let gpu::Worlds { body_count, camera_count, .. } = parts.tables.worlds;
            let row_bytes = [
                body_count as usize * size_of::<gpu::BodyPose>(),
                camera_count as usize * size_of::<gpu::CameraPose>(),
            ];
            let recorder = graph.upload_pass();
            for (buffer, bytes) in parts.tables.history.iter().zip(row_bytes.map(|bytes| bytes as u64)) {
                match worlds {
                    Some(worlds) => worlds
                        .iter()
                        .map(|&world| u64::from(world) * bytes)
                        .for_each(|start| recorder.zero_range(buffer, start..start + bytes)),
                    None => recorder.zero(buffer, buffer.size()),
                }
            }
            Ok(())
        })
    }
}
