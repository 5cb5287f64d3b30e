//! What can go wrong, each as one sentence that names the cause.

use std::{
    io,
    path::{Path, PathBuf},
};

/// The result of a call into farview.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
///
/// ```
/// # use farview::{Error, prelude::*};
/// let error = load_gltf("no such model.glb").unwrap_err();
/// assert!(matches!(error, Error::Read { .. }));
/// assert!(error.to_string().starts_with("cannot read no such model.glb: "));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Read { path: PathBuf, cause: io::Error },
    /// A glTF file is damaged, or needs something that farview lacks.
    #[error("cannot load {file}: {reason}")]
    #[non_exhaustive]
    Gltf { file: String, reason: String },
    /// An OBJ, STL, PLY, COLLADA or URDF file is damaged, or needs a mesh that cannot be loaded.
    #[error("cannot load {}: {reason}", path.display())]
    #[non_exhaustive]
    Model { path: PathBuf, reason: String },
    /// A scene, material or project file has a mistake, or is of a newer format version.
    ///
    /// Lines and columns count from 1. `field` is like `entities[2].mesh.material`, or empty outside any field.
    #[error("cannot load {}:{line}:{column}: {}{reason}", path.display(), in_field(field))]
    #[non_exhaustive]
    Mistake { path: PathBuf, line: usize, column: usize, field: String, reason: String },
    /// A user's GLSL has a mistake. Lines count from 1.
    #[error("{file}:{line}: {reason}")]
    #[non_exhaustive]
    Shader { file: String, line: usize, reason: String },
    /// A file could not be saved. What was at its path is still there, whole.
    #[error("cannot save {}: {reason}", path.display())]
    #[non_exhaustive]
    Save { path: PathBuf, reason: String },
    /// A load was stopped through its [`LoadProgress`](crate::LoadProgress), or drawing through
    /// [`Renderer::cancel_if`](crate::Renderer::cancel_if).
    #[error("it was cancelled")]
    Cancelled,
    /// An argument makes no sense.
    #[error("invalid {what}: {reason}")]
    #[non_exhaustive]
    Invalid { what: &'static str, reason: String },
    /// A [`Choice`](crate::Choice) matches no item of its list. The message lists the items.
    #[error("{0}")]
    NoSuchChoice(String),
    /// The entity was despawned, or belongs to another world.
    #[error("entity {0:?} does not exist")]
    NoSuchEntity(hecs::Entity),
    /// The new parent is the entity itself or one of its descendants.
    #[error("entity {parent:?} cannot be the parent of {child:?}: the frames would form a cycle")]
    #[non_exhaustive]
    FrameCycle { child: hecs::Entity, parent: hecs::Entity },
    /// A view follows an entity that has no camera in the snapshot.
    #[error("entity {0:?} has no camera in this snapshot")]
    NoSuchCamera(hecs::Entity),
    /// The view was destroyed.
    #[error("the view id is stale: its view was destroyed")]
    StaleView,
    /// The target was destroyed.
    #[error("the target id is stale: its target was destroyed")]
    StaleTarget,
    /// A ticket was waited on before a frame drew its picture.
    #[error("no frame has drawn the picture that this ticket asks for")]
    NotDrawn,
    /// There is no Vulkan loader or driver.
    #[error(
        "no Vulkan driver was found ({0}); install your GPU's Vulkan driver, or Mesa 25 or newer \
         (mesa-vulkan-drivers) to draw on the CPU"
    )]
    NoDriver(String),
    /// No device matches the request and has the features that farview needs.
    #[error("no suitable Vulkan device: {0}")]
    NoSuitableDevice(String),
    /// Validation was asked for, and the layer is missing.
    #[error("the validation layer did not load; install the Vulkan validation layers (VK_LAYER_KHRONOS_validation)")]
    NoValidationLayer,
    /// A capture was asked for in a program that RenderDoc did not start.
    #[error(
        "nothing is captured, since the program does not run under RenderDoc; start it with `renderdoccmd capture`"
    )]
    NoRenderDoc,
    /// Something is larger than the device or farview allows.
    #[error("{what} needs {needed}, but the limit ({limit}) is {available}")]
    #[non_exhaustive]
    Limit { what: String, limit: &'static str, available: u64, needed: u64 },
    /// The device or the host has no memory left.
    #[error("out of memory for {0}")]
    OutOfMemory(String),
    /// The device stopped working; see [`Renderer::reopen_device`](crate::Renderer::reopen_device).
    #[error("the Vulkan device was lost")]
    DeviceLost,
    /// A window cannot be drawn to.
    #[error("cannot draw to the window: {0}")]
    Surface(String),
    /// Any other failure of the driver.
    #[error("the Vulkan driver failed: {0}")]
    Driver(String),
}

/// The start of a message that names a field of a file, or nothing if there is no field.
pub(crate) fn in_field(field: &str) -> String {
    if field.is_empty() { String::new() } else { format!("in `{field}`: ") }
}

impl Error {
    pub(crate) fn invalid(what: &'static str, reason: impl Into<String>) -> Self {
        Self::Invalid { what, reason: reason.into() }
    }

    /// The error for a file that could be read but whose contents are invalid.
    pub(crate) fn damaged(path: &Path, reason: String) -> Self {
        Self::Read { path: path.into(), cause: io::Error::new(io::ErrorKind::InvalidData, reason) }
    }

    /// Fails if `what` needs more than is available under the limit that is called `limit`.
    pub(crate) fn check_limit(what: &str, needed: u64, limit: &'static str, available: u64) -> Result<()> {
        if needed > available {
            return Err(Self::Limit { what: what.into(), limit, available, needed });
        }
        Ok(())
    }
}
