//! A user's compute pass in a view's stack: its declarations, and its code. `passes/user_passes.rs` runs it.

use super::gpu;
use crate::{
    Error, Result,
    assets::{Arguments, EntryPoint, Interface, MaterialTexture, ShaderValue, UserCode},
};
use parking_lot::Mutex;
use std::{collections::BTreeSet, sync::Arc};

static INTERFACE: Interface = Interface {
    glsl: include_str!("../../shaders/user/pass_interface.glsl"),
    names: &[("View", "UserView"), ("point_at", "user_point_at")],
    entry_points: &[EntryPoint { name: "pass", parameters: &["View view", "ivec2 pixel"] }],
};

/// The last input is the renderer's own.
const MAX_READS: usize = gpu::PASS_INPUTS as usize - 1;

/// Where in the frame a [`ViewPass`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum PassPoint {
    /// Once opaque surfaces are lit, and before fog and translucent surfaces. It runs for each sample of a frame. Colour is
    /// linear, and 1 is white.
    AfterOpaque,
    /// After anti-aliasing, depth of field and motion blur, and before bloom and colour grading. Colour is as above.
    BeforeToneMap,
    /// On the finished picture with its background, before overlays. Colour is encoded as sRGB.
    AfterToneMap,
}

/// An image that a [`ViewPass`] reads or writes. Each has the size of the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PassImage {
    /// `vec4 read_color(ivec2)`, `vec4 sample_color(vec2)` and `void write_color(vec4)`. It is premultiplied by alpha.
    Color,
    /// `float read_depth(ivec2)`: the metres along the view's axis, and 1e30 for the background.
    Depth,
    /// `vec3 read_normal(ivec2)`: in the world's frame, and zero for the background.
    Normals,
    /// `uint read_id(ivec2)`: 0 for the background.
    Ids,
    /// `vec2 read_motion(ivec2)`: the pixels that the surface has moved since the view's last frame.
    Motion,
    /// Four floats that start each frame as zero, for later passes of the view to read. Its functions are those of the colour,
    /// with its name in the place of `color`.
    Own(&'static str),
    /// Likewise, but it lasts. Reading it gives what the view's last frame left, or zero if [there is no
    /// history](crate::RenderView::cut_history).
    History(&'static str),
}

impl PassImage {
    /// It is `None` for an image that cannot be written.
    fn name(self) -> Option<&'static str> {
        match self {
            Self::Color => Some("color"),
            Self::Own(name) | Self::History(name) => Some(name),
            _ => None,
        }
    }

    pub(super) fn is_geometry(self) -> bool {
        self.name().is_none()
    }

    fn readers(self, input: usize) -> String {
        let texel = format!("user_read({input}u, pixel)");
        let (signature, value) = match self {
            Self::Depth => ("float read_depth", format!("{texel}.w")),
            Self::Normals => ("vec3 read_normal", format!("{texel}.xyz")),
            Self::Motion => ("vec2 read_motion", format!("{texel}.xy")),
            Self::Ids => ("uint read_id", format!("uint({texel}.z) | uint({texel}.w) << 16")),
            _ => {
                let name = self.name().unwrap_or_default();
                let filtered = format!("vec4 sample_{name}(vec2 pixel) {{ return user_sample({input}u, pixel); }}");
                return format!("vec4 read_{name}(ivec2 pixel) {{ return {texel}; }} {filtered} ");
            }
        };
        format!("{signature}(ivec2 pixel) {{ return {value}; }} ")
    }
}

/// What a [`ViewPass`] reads and writes. Its code has functions for these images, and for no others.
#[derive(Clone, Debug)]
pub struct PassDesc {
    pub(super) name: &'static str,
    pub(super) point: PassPoint,
    pub(super) reads: Vec<PassImage>,
    pub(super) writes: Vec<PassImage>,
}

impl PassDesc {
    /// Statistics and debuggers show the name.
    pub fn new(name: &str, point: PassPoint) -> Self {
        Self { name: intern(name), point, reads: Vec::new(), writes: Vec::new() }
    }

    /// The pass may read any pixel of it, as it was before the pass.
    #[must_use]
    pub fn reads(mut self, image: PassImage) -> Self {
        self.reads.extend(Some(image).filter(|image| !self.reads.contains(image)));
        self
    }

    /// The pass may write its own pixel of it. A pixel that it does not write stays as it was.
    #[must_use]
    pub fn writes(mut self, image: PassImage) -> Self {
        self.writes.extend(Some(image).filter(|image| !self.writes.contains(image)));
        self
    }

    /// Checks the code, which defines `void pass(View view, ivec2 pixel)`. `file` is what messages call it.
    ///
    /// # Errors
    ///
    /// [`Error::Shader`] with the line of the first mistake. [`Error::Invalid`] if the pass writes nothing, writes the depth,
    /// normals, ids or motion, has an image whose name is not a word of its own, or has over 11 inputs or 4 outputs.
    pub fn compile(self, file: &str, source: &str) -> Result<ViewPass> {
        self.check().map_err(|reason| Error::invalid("pass", format!("{:?} {reason}", self.name)))?;
        let readers = self.reads.iter().enumerate().map(|(input, image)| image.readers(input));
        let writers = self.writes.iter().enumerate().map(|(output, image)| {
            format!("void write_{}(vec4 value) {{ user_write({output}u, value); }} ", image.name().unwrap_or_default())
        });
        let code =
            UserCode::new(file, source, &INTERFACE, |text| Ok(String::from_iter(readers.chain(writers)) + &text))?;
        Ok(ViewPass { desc: Arc::new(self), code: Arc::new(code), arguments: Arguments::default() })
    }

    fn check(&self) -> Result<(), String> {
        if self.reads.len() > MAX_READS || !(1..=gpu::PASS_OUTPUTS as usize).contains(&self.writes.len()) {
            return Err(format!("has to write 1 to {} images, and may read up to {MAX_READS}", gpu::PASS_OUTPUTS));
        }
        if let Some(image) = self.writes.iter().find(|image| image.is_geometry()) {
            return Err(format!("cannot write {image:?}"));
        }
        let all = || self.reads.iter().chain(&self.writes);
        for image in all() {
            let (PassImage::Own(name) | PassImage::History(name)) = *image else { continue };
            let is_word =
                name.split('_').all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric()));
            let is_taken = all().any(|other| other != image && other.name() == Some(name));
            if !is_word || is_taken || ["color", "depth", "normal", "id", "motion"].contains(&name) {
                return Err(format!("cannot call an image {name:?}, which has to be a word that no other image has"));
            }
        }
        Ok(())
    }
}

/// A compute pass of your own, for [`RenderView::passes`](crate::RenderView::passes). The manual's page on passes says what its
/// code can use. Clones share their pipeline, and each has its own parameters.
///
/// ```
/// # use farview::{PassDesc, PassImage, PassPoint};
/// let source = "uniform float metres = 10.0;
///     void pass(View view, ivec2 pixel) { write_color(vec4(vec3(read_depth(pixel) / metres), 1.0)); }";
/// let desc = PassDesc::new("show depth", PassPoint::AfterToneMap).reads(PassImage::Depth).writes(PassImage::Color);
/// let mut pass = desc.compile("depth.glsl", source)?;
/// pass.set("metres", 25.0)?;
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ViewPass {
    pub(super) desc: Arc<PassDesc>,
    pub(super) code: Arc<UserCode>,
    pub(super) arguments: Arguments,
}

impl ViewPass {
    /// Sets a parameter.
    ///
    /// # Errors
    ///
    /// As for [`MaterialShader::with`](crate::MaterialShader::with).
    pub fn set(&mut self, name: &str, value: impl Into<ShaderValue>) -> Result<()> {
        self.arguments.set(&self.code, name, value.into())
    }

    /// Sets a `sampler2D` parameter.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the code has no such parameter.
    pub fn set_texture(&mut self, name: &str, texture: MaterialTexture) -> Result<()> {
        self.arguments.set_texture(&self.code, name, texture)
    }

    /// Fails if one of a view's passes reads an image that would not have been written.
    pub(super) fn check_order(passes: &[Self]) -> Result<()> {
        for (index, pass) in passes.iter().enumerate() {
            let desc = &pass.desc;
            let is_written = |image: &PassImage| {
                let mut writers = passes.iter().enumerate().filter(|(_, other)| other.desc.writes.contains(image));
                match image {
                    PassImage::Own(_) => {
                        writers.any(|(earlier, other)| (other.desc.point, earlier) < (desc.point, index))
                    }
                    PassImage::History(_) => writers.next().is_some(),
                    _ => true,
                }
            };
            if let Some(image) = desc.reads.iter().find(|image| !is_written(image)) {
                return Err(Error::invalid(
                    "pass",
                    format!("{:?} reads {image:?}, which no pass has written", desc.name),
                ));
            }
        }
        Ok(())
    }
}

/// Barriers, histories and statistics go by static names. Each distinct name is kept until the program ends.
pub(super) fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let name = name.replace('\0', " ");
    let mut names = NAMES.lock();
    let kept = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
    names.insert(kept);
    kept
}
