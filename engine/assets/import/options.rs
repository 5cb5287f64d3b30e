//! What to load from a file, and how far the load has come.

use super::Outcome;
use crate::assets::{Choice, ModelInstance, UpAxis, paths};
use derive_setters::Setters;
use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed},
    },
};

/// Options of [`load_model_with`](crate::load_model_with), [`load_gltf_with`](crate::load_gltf_with) and
/// [`load_file`](crate::load_file).
///
/// ```
/// # use farview::{Choice, LoadOptions, LoadProgress, load_gltf_with, prelude::*};
/// let progress = LoadProgress::default();
/// let options = LoadOptions::default().with_scene(Choice::Name("dish".into())).with_progress(progress.clone());
/// let dish = load_gltf_with("hosts/examples/parts/station.glb", &options)?;
/// assert!(dish.summary().triangles > 0);
/// assert_eq!(progress.fraction(), 1.0);
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug, Default, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct LoadOptions {
    /// One of [`Model::scenes`](crate::Model::scenes); `None` is the file's default.
    pub scene: Option<Choice>,
    /// One of [`Model::variants`](crate::Model::variants); `None` keeps each primitive's own material.
    pub variant: Option<Choice>,
    /// The file's axis that points up, in place of the one that the file or its format names.
    pub up: Option<UpAxis>,
    /// Folders in which a URDF's `package://` paths are looked for first.
    pub package_paths: Vec<PathBuf>,
    /// Whether a URDF's collision geometry is loaded instead of its visual geometry.
    pub collision: bool,
    /// Keep a clone of it to watch or cancel the load from another thread.
    pub progress: LoadProgress,
}

impl LoadOptions {
    pub(crate) fn instance_of(&self, path: &Path) -> ModelInstance {
        let Self { scene, variant, up, collision, .. } = self.clone();
        let package_paths = self.package_paths.iter().map(|folder| paths::absolute(folder)).collect();
        ModelInstance {
            path: paths::absolute(path),
            scene,
            variant,
            up,
            package_paths,
            collision,
            lights: true,
            cameras: true,
        }
    }

    /// The options that load the same model again.
    pub(crate) fn of_instance(instance: &ModelInstance) -> Self {
        let ModelInstance { scene, variant, up, package_paths, collision, .. } = instance.clone();
        Self { scene, variant, up, package_paths, collision, progress: LoadProgress::default() }
    }
}

/// How far a load has come. Clones share one state, so any thread can watch or cancel it.
#[derive(Clone, Debug, Default)]
pub struct LoadProgress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    /// The bits of an f32. Those of numbers that are not negative sort as the numbers do, so `fetch_max` works on them.
    fraction: AtomicU32,
    is_cancelled: AtomicBool,
}

impl LoadProgress {
    /// An estimate from 0 to 1. It only rises during a load, and is 1 once the load has succeeded.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.0.fraction.load(Relaxed))
    }

    /// Makes the load stop with [`Error::Cancelled`](crate::Error::Cancelled), once the meshes and images being
    /// decoded are done. It cannot be undone: give the next load a new `LoadProgress`.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    pub(in crate::assets) fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    pub(in crate::assets) fn set(&self, fraction: f32) {
        self.0.fraction.store(fraction.to_bits(), Relaxed);
    }

    /// Begins a phase that has `total` work to do, in units of its own.
    pub(in crate::assets) fn phase(&self, share: Range<f32>, total: u64) -> Phase<'_> {
        self.0.fraction.fetch_max(share.start.to_bits(), Relaxed);
        Phase { progress: self, share, total: total.max(1), done: AtomicU64::new(0) }
    }
}

/// One phase of a load, and the range of the overall progress that it covers.
pub struct Phase<'a> {
    progress: &'a LoadProgress,
    share: Range<f32>,
    total: u64,
    done: AtomicU64,
}

impl Phase<'_> {
    pub const FILE: Range<f32> = 0.0..0.2;
    /// A file that is decoded as it is read.
    pub const STREAM: Range<f32> = 0.0..0.7;
    pub const BUFFERS: Range<f32> = 0.2..0.3;
    pub const MESHOPT: Range<f32> = 0.3..0.35;
    pub const DRACO: Range<f32> = 0.35..0.45;
    pub const MESHES: Range<f32> = 0.45..0.7;
    pub const IMAGES: Range<f32> = 0.7..0.99;

    /// Counts work that is about to be done, and fails if the load was cancelled.
    pub fn advance(&self, work: u64) -> Outcome<()> {
        if self.progress.is_cancelled() {
            return Err("the load was cancelled".into());
        }
        let done = self.done.fetch_add(work, Relaxed).min(self.total) as f32 / self.total as f32;
        let fraction = self.share.start + (self.share.end - self.share.start) * done;
        self.progress.0.fraction.fetch_max(fraction.to_bits(), Relaxed);
        Ok(())
    }
}
