//! `farview._native`, the native half of the Python package. The half in Python checks and converts every argument, so this
//! takes arrays as bytes.

#![allow(dead_code, reason = "the modules that it shares with the command line also serve other commands")]

mod assets;
mod batch;
mod batch_request;
mod cuda;
mod cuda_arrays;
mod devices;
mod dlpack;
mod errors;
mod host_array;
mod keywords;
mod process;
mod render;
mod scene;
mod shaders;
mod shared_memory;
mod timeline;

// With these, a picture and its options are exactly the command line's.
#[path = "../../cli/cameras.rs"]
mod cameras;
#[path = "../../cli/content.rs"]
mod content;
#[path = "../../cli/effects.rs"]
mod effects;
#[path = "../../cli/entities.rs"]
mod entities;
#[path = "../../cli/entity_paths.rs"]
mod entity_paths;
#[path = "../../cli/floor.rs"]
mod floor;
#[path = "../../cli/framing.rs"]
mod framing;
#[path = "../../cli/joints.rs"]
mod joints;
#[path = "../../cli/labels.rs"]
mod labels;
#[path = "../../cli/lighting.rs"]
mod lighting;
#[path = "../../cli/messages.rs"]
mod messages;
#[path = "../../cli/options.rs"]
mod options;
#[path = "../../cli/parse.rs"]
mod parse;
#[path = "../../cli/player.rs"]
mod player;
#[path = "../../cli/project.rs"]
mod project;
#[path = "../../cli/shot.rs"]
mod shot;
#[path = "../../cli/stage.rs"]
mod stage;
#[path = "../../cli/sweep.rs"]
mod sweep;
#[path = "../../cli/turntable.rs"]
mod turntable;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        assets::{Material, Mesh},
        batch::Batch,
        cuda_arrays::copy_to_host,
        devices::{close_devices, list_devices, validation_findings},
        dlpack::CudaArray,
        errors::Error,
        host_array::HostArray,
        render::render,
        scene::Scene,
        shaders::Shader,
    };
}
