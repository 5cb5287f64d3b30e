//! What the driver's compiler reports about a pipeline, through `VK_KHR_pipeline_executable_properties`.

use super::{error::During, pipeline::Pipeline};
use crate::{Error, Result};
use ash::{khr, vk};
use serde::Serialize;
use std::{collections::BTreeMap, ffi::CStr};

/// The figures that a driver gives for one stage of one pipeline.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PipelineStatistics {
    /// The names of the pipeline's shaders.
    pub pipeline: String,
    /// The driver's name for the stage, or for the stages that it merged.
    pub stage: String,
    /// Registers, spills, occupancy and the like, under the driver's own names.
    pub figures: BTreeMap<String, f64>,
}

impl Pipeline {
    /// The pipeline's layout must have been made to capture statistics.
    pub fn statistics(&self, name: &str) -> Result<Vec<PipelineStatistics>> {
        let device = &self.device;
        if !device.adapter.has_pipeline_statistics {
            return Err(Error::Driver("it does not report statistics of pipelines".into()));
        }
        let functions = khr::pipeline_executable_properties::Device::new(&device.instance.raw, &device.raw);
        let info = vk::PipelineInfoKHR::default().pipeline(self.raw);
        // SAFETY: the feature is enabled, and the pipeline is alive.
        let executables = unsafe { functions.get_pipeline_executable_properties(&info) }.during(name)?;
        let mut all = Vec::new();
        for (index, executable) in (0..).zip(executables) {
            let info = vk::PipelineExecutableInfoKHR::default().pipeline(self.raw).executable_index(index);
            // SAFETY: the driver listed this executable, and the pipeline was built to capture its statistics.
            let statistics = unsafe { functions.get_pipeline_executable_statistics(&info) }.during(name)?;
            let figures = statistics.iter().map(|statistic| (text(statistic.name_as_c_str()), value_of(statistic)));
            let stage = text(executable.name_as_c_str());
            all.push(PipelineStatistics { pipeline: name.into(), stage, figures: figures.collect() });
        }
        Ok(all)
    }
}

fn text<E>(field: Result<&CStr, E>) -> String {
    field.unwrap_or_default().to_string_lossy().into_owned()
}

fn value_of(statistic: &vk::PipelineExecutableStatisticKHR) -> f64 {
    type Format = vk::PipelineExecutableStatisticFormatKHR;
    // SAFETY: the format says which member of the union the driver wrote.
    unsafe {
        match statistic.format {
            Format::BOOL32 => statistic.value.b32.into(),
            Format::INT64 => statistic.value.i64 as f64,
            Format::UINT64 => statistic.value.u64 as f64,
            _ => statistic.value.f64,
        }
    }
}
