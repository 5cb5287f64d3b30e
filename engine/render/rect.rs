//! Pixel rectangles, and the viewports that place views in their targets.

use glam::{DVec2, I64Vec2, IVec2, UVec2};

/// A rectangle in physical pixels, measured from a target's top left corner. It may extend outside the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The first column.
    pub x: i32,
    /// The first row.
    pub y: i32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Rect {
    /// A rectangle from its top left corner and its size.
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    pub(super) fn of_size(size: UVec2) -> Self {
        Self::new(0, 0, size.x, size.y)
    }

    pub(super) fn corner(self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }

    pub(super) fn size(self) -> UVec2 {
        UVec2::new(self.width, self.height)
    }

    pub(super) fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    pub(super) fn intersection(self, other: Self) -> Self {
        let end = |rect: Self| rect.corner().as_i64vec2() + rect.size().as_i64vec2();
        let corner = self.corner().max(other.corner());
        let size = (end(self).min(end(other)) - corner.as_i64vec2()).max(I64Vec2::ZERO).as_uvec2();
        Self::new(corner.x, corner.y, size.x, size.y)
    }
}

/// The part of its target that a view's picture fills.
///
/// ```
/// use farview::{Rect, Viewport};
///
/// let right_half = Viewport::Fraction { x: 0.5, y: 0.0, width: 0.5, height: 1.0 };
/// assert_eq!(right_half.within([640, 480].into()), Rect::new(320, 0, 320, 480));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Viewport {
    /// A fraction of the target, which scales with it. Views that share an edge leave no gap.
    Fraction {
        /// The left edge, from 0 to 1.
        x: f64,
        /// The top edge, from 0 to 1.
        y: f64,
        /// The width, as a fraction of the target's.
        width: f64,
        /// The height, as a fraction of the target's.
        height: f64,
    },
    /// A fixed rectangle. Where the target is too small, the picture is cropped and not squeezed.
    Pixels(Rect),
}

impl Viewport {
    /// The whole target.
    pub const FULL: Self = Self::Fraction { x: 0.0, y: 0.0, width: 1.0, height: 1.0 };

    /// The rectangle that it covers in a target of this size.
    pub fn within(self, target_size: UVec2) -> Rect {
        match self {
            Self::Pixels(rect) => rect,
            Self::Fraction { x, y, width, height } => {
                // The small bias makes two computations of one edge, such as 0.3 + 0.2 and 0.5, round to the same
                // pixel.
                let pixel = |x, y| (DVec2::new(x, y) * target_size.as_dvec2() + 0.500_001).floor();
                let start = pixel(x, y);
                let end = pixel(x + width, y + height);
                Rect::new(start.x as i32, start.y as i32, (end.x - start.x) as u32, (end.y - start.y) as u32)
            }
        }
    }
}

impl Default for Viewport {
    fn default() -> Self {
        Self::FULL
    }
}

impl From<Rect> for Viewport {
    fn from(rect: Rect) -> Self {
        Self::Pixels(rect)
    }
}
