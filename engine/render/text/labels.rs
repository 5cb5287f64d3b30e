//! Texts at points in the world.

use super::{placed::PlacedText, style::TextStyle};
use crate::{
    Result,
    render::{projection::ViewProjection, rect::Rect},
};
use glam::DVec3;

#[derive(Clone, Debug, Default)]
pub struct Labels(Vec<(DVec3, PlacedText)>);

impl Labels {
    pub fn add(&mut self, point: DVec3, text: &str, style: &TextStyle) -> Result<()> {
        self.0.push((point, PlacedText::new(text, style)?));
        Ok(())
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those beyond the near plane, in the target's pixels, from the farthest to the nearest.
    pub fn project(&self, projection: &ViewProjection, viewport: Rect) -> Vec<PlacedText> {
        // A projection has whole numbers at the centres of pixels, and a text has them at their corners.
        let corner = viewport.corner().as_dvec2() + 0.5;
        let place = |(point, text): &(DVec3, PlacedText)| {
            let pixel = projection.project(*point).filter(|pixel| pixel.is_finite() && pixel.z >= projection.near)?;
            Some((pixel.z, text.moved_by(corner + pixel.truncate())))
        };
        let mut placed = Vec::from_iter(self.0.iter().filter_map(place));
        placed.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        placed.into_iter().map(|(_, text)| text).collect()
    }
}
