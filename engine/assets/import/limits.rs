//! What a model file of any format may ask for. The manual lists each limit.

use super::Outcome;

/// The most bytes in all decoded textures together.
pub const TEXTURE_BYTES: u64 = 16 << 30;
pub const IMAGE_SIDE: u32 = 16_384;
/// Longer names are cut.
pub const NAME_BYTES: usize = 1024;

// glTF has limits of its own in the place of those below.

/// The most frames and meshes in them.
pub const ENTITIES: u64 = 1 << 20;
/// The most corners of all the triangles, lines or points of one mesh.
pub const CORNERS: u64 = 1 << 30;
/// Triangulating a concave polygon can take quadratic time.
pub const CONCAVE_CORNERS: u64 = 1 << 14;
pub const LINE_BYTES: u64 = 64 << 20;

pub fn check(what: &str, needed: u64, limit: u64) -> Outcome<()> {
    if needed > limit {
        return Err(format!("it needs at least {needed} {what}, and the limit is {limit}"));
    }
    Ok(())
}
