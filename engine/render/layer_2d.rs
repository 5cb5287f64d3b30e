//! A target's 2D layer: batches of textured screen-space triangles and text, for a HUD or a user interface.

#[cfg(feature = "text")]
use super::text::{PlacedText, TextStyle};
use super::{gpu, rect::Rect};
use crate::{Error, Result, assets::TextureHandle};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// A vertex of a [`Layer2d`].
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Vertex2d {
    /// In physical pixels from the target's top left corner.
    pub position: [f32; 2],
    /// The texture coordinates, from 0 to 1.
    pub uv: [f32; 2],
    /// Encoded sRGB, premultiplied by alpha. It multiplies the texture.
    pub color: [u8; 4],
}

const _: () = assert!(size_of::<Vertex2d>() == size_of::<gpu::Vertex2d>());

/// Screen-space triangles and text, for a HUD or a user interface. They are drawn over all of a target's views, in the
/// order added, and stay until they are cleared.
///
/// Colours and texels are premultiplied by alpha, and are multiplied and blended as encoded sRGB, as UI toolkits expect.
///
/// ```
/// # use farview::prelude::*;
/// # let mut session = EngineSession::new(RendererOptions::default().with_validation(true))?;
/// let target = session.renderer.create_offscreen_target(8, 8)?;
/// // A red triangle over the top left half of the target.
/// let vertex = |position| farview::Vertex2d { position, uv: [0.0; 2], color: [255, 0, 0, 255] };
/// let vertices = [[0.0, 0.0], [8.0, 0.0], [0.0, 8.0]].map(vertex);
/// session.renderer.target_mut(target)?.layer.add(&vertices, &[0, 1, 2], None, None)?;
///
/// let ticket = session.renderer.read_target(target)?;
/// session.run_frame(Frame::complete(0.0))?;
/// let picture = ticket.wait()?;
/// assert_eq!(picture.get(1, 1), Some([255, 0, 0, 255]));
/// assert_eq!(picture.get(6, 6), Some([0, 0, 0, 255]));
/// # assert_eq!(session.renderer.validation_log().findings(), Vec::<String>::new());
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Layer2d {
    /// A triangle list, without indices.
    pub(super) vertices: Vec<Vertex2d>,
    pub(super) draws: Vec<LayerDraw>,
}

/// A run of triangles that share a texture and a clip rectangle.
#[derive(Clone, Debug, Default)]
pub(super) struct LayerDraw {
    pub vertices: Range<u32>,
    pub texture: Option<TextureHandle>,
    pub clip: Option<Rect>,
    /// Drawn after the triangles, within the same rectangle.
    #[cfg(feature = "text")]
    pub texts: Vec<PlacedText>,
}

impl LayerDraw {
    /// Whether more triangles can join it and still be drawn over all that it has.
    fn ends_with_triangles(&self) -> bool {
        #[cfg(feature = "text")]
        if !self.texts.is_empty() {
            return false;
        }
        true
    }
}

impl Layer2d {
    /// Adds an indexed list of double-sided triangles, clipped to `clip`. Fails if the indices are out of range or
    /// their number is not a multiple of three.
    ///
    /// The texture is sampled bilinearly without mipmaps, and clamped to its edges. It may be an
    /// [offscreen target's](crate::Renderer::target_texture).
    pub fn add(
        &mut self,
        vertices: &[Vertex2d],
        indices: &[u32],
        texture: Option<&TextureHandle>,
        clip: Option<Rect>,
    ) -> Result<()> {
        if !indices.len().is_multiple_of(3) {
            return Err(Error::invalid("2D layer", format!("{} indices are not whole triangles", indices.len())));
        }
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(Error::invalid("2D layer", format!("index {index} is past its {} vertices", vertices.len())));
        }
        let start = self.vertices.len();
        let end = self.vertices.len() + indices.len();
        Error::check_limit("a 2D layer", end as u64, "indices", u32::MAX.into())?;
        self.vertices.extend(indices.iter().map(|&index| vertices[index as usize]));
        let can_join = |last: &&mut LayerDraw| last.texture.as_ref() == texture && last.clip == clip;
        match self.draws.last_mut().filter(can_join).filter(|last| last.ends_with_triangles()) {
            Some(last) => last.vertices.end = end as u32,
            None => self.draws.push(LayerDraw {
                vertices: start as u32..end as u32,
                texture: texture.cloned(),
                clip,
                #[cfg(feature = "text")]
                texts: Vec::new(),
            }),
        }
        Ok(())
    }

    /// Adds a text, clipped to `clip`, and returns its box. `position` is in physical pixels from the target's top left
    /// corner, and is rounded to a whole one.
    ///
    /// # Errors
    ///
    /// Those of [`TextStyle::measure`], and [`Error::Invalid`] if the position is not finite.
    #[cfg(feature = "text")]
    pub fn text(&mut self, position: [f32; 2], text: &str, style: &TextStyle, clip: Option<Rect>) -> Result<Rect> {
        let position = glam::Vec2::from(position);
        if !position.is_finite() {
            return Err(Error::invalid("2D layer", format!("a text's position of {position} is not finite")));
        }
        let placed = PlacedText::new(text, style)?.moved_by(position.as_dvec2());
        let bounds = placed.bounds;
        match self.draws.last_mut() {
            Some(last) if last.clip == clip => last.texts.push(placed),
            _ => self.draws.push(LayerDraw { clip, texts: vec![placed], ..LayerDraw::default() }),
        }
        Ok(bounds)
    }

    /// Removes everything.
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.draws.clear();
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.vertices.is_empty() && self.draws.iter().all(LayerDraw::ends_with_triangles)
    }
}
