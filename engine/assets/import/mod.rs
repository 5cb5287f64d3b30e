//! What the importers share.
//!
//! The importers of OBJ, STL, PLY, COLLADA and URDF work alike. Each reads an [`Input`], collects a [`Geometry`] and
//! describes its materials as [`Surface`]s. The [`ModelBuilder`] makes meshes, textures and frames of those.

mod builder;
mod corners;
mod frames;
mod geometry;
mod input;
pub mod limits;
mod normals;
mod options;
mod outcome;
pub mod pictures;
mod pieces;
mod polygons;
mod surface;
mod textures;
mod warnings;
mod welder;
pub mod words;
pub mod xml;

pub use builder::ModelBuilder;
pub use corners::{ABSENT, Attributes, Corner};
pub use frames::frames_of;
pub use geometry::{CREASED, FLAT, Geometry, Shapes};
pub use input::Input;
pub use options::{LoadOptions, LoadProgress, Phase};
pub use outcome::Outcome;
pub use pieces::Piece;
pub use surface::{Map, Surface, roughness_of_shininess, srgb_color};
pub use warnings::Warnings;
pub use welder::Welder;
