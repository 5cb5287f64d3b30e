//! The STL importer. It ignores the normals in the file, which are often zero or wrong, and joins equal corners.

use super::{
    Transform, UpAxis,
    import::{
        Geometry, Input, ModelBuilder, Outcome, Shapes, Welder,
        words::{Words, is_not},
    },
};
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use std::ops::Range;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: u64 = 50;
/// About what a text file takes for a triangle.
const TEXT_FACET_BYTES: u64 = 200;
/// So few that the table of their vertices stays in a core's cache.
const BLOCK_FACETS: usize = 1 << 15;
const BLOCKS_AT_ONCE: usize = 8;
const PREFETCHED_VERTICES: usize = 256;

type Facet = [u8; FACET_BYTES as usize];

/// The bits of a vertex's coordinates, as one number, which is quicker to hash and compare than three.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position(u128);

impl Position {
    #[inline]
    fn of(bytes: &[u8; 12]) -> Self {
        // Adding zero makes -0 equal to 0 in its bits too.
        let bits = |axis: usize| u128::from((f32::from_le_bytes(bytes.as_chunks().0[axis]) + 0.0).to_bits());
        Self(bits(0) | bits(1) << 32 | bits(2) << 64)
    }

    #[inline]
    fn to_vec3(self) -> Vec3 {
        let coordinate = |axis: u32| f32::from_bits((self.0 >> (32 * axis)) as u32);
        Vec3::new(coordinate(0), coordinate(1), coordinate(2))
    }
}

/// A run of facets whose equal corners have been joined. That leaves about a fifth of them to look up among all the file's.
struct Block {
    positions: Vec<Position>,
    indices: Vec<u32>,
}

impl Block {
    fn of(facets: &[Facet]) -> Self {
        let mut known = foldhash::HashMap::with_capacity_and_hasher(facets.len() * 3 / 4, Default::default());
        let mut block = Self { positions: Vec::new(), indices: Vec::with_capacity(facets.len() * 3) };
        for facet in facets {
            for corner in facet[12..].as_chunks().0 {
                let position = Position::of(corner);
                let index = *known.entry(position).or_insert(block.positions.len() as u32);
                if index as usize == block.positions.len() {
                    block.positions.push(position);
                }
                block.indices.push(index);
            }
        }
        block
    }

    /// `first` is the number of its first triangle in the file.
    fn check(&self, first: usize) -> Outcome<()> {
        let Some(vertex) = self.positions.iter().position(|position| !position.to_vec3().is_finite()) else {
            return Ok(());
        };
        let corner = self.indices.iter().position(|&index| index as usize == vertex).unwrap_or(0);
        Err(format!("a vertex of triangle {}, before this byte, is not finite", first + corner / 3))
    }

    fn add_to(&self, vertices: &mut Welder<Position>, shapes: &mut Shapes) -> Outcome<()> {
        let mut numbers = Vec::with_capacity(self.positions.len());
        for positions in self.positions.chunks(PREFETCHED_VERTICES) {
            vertices.prefetch(positions);
            numbers.extend(positions.iter().map(|&position| vertices.index_of(position)));
        }
        shapes.add_triangles(0, self.indices.iter().map(|&index| numbers[index as usize]))
    }
}

pub fn read(input: &mut Input, builder: &mut ModelBuilder) -> Outcome<()> {
    let read = if is_text(input) { read_text } else { read_binary };
    let (geometry, names) = read(input).map_err(|reason| input.locate(reason))?;
    let root = builder.add_root(UpAxis::Y, 1.0)?;
    let pieces = Vec::from_iter(builder.cut(geometry)?.into_iter().map(|piece| (piece, None)));
    let stem = builder.path.file_stem().unwrap_or_default().to_string_lossy();
    for solid in pieces.chunk_by(|a, b| a.0.part == b.0.part) {
        let name = names.get(solid[0].0.part as usize).filter(|name| !name.is_empty());
        let frame = builder.add_frame(root, name.map_or(&stem, String::as_str), Transform::IDENTITY)?;
        builder.draw(frame, solid)?;
    }
    Ok(())
}

/// The header of a binary file may start with "solid" too. Its count of triangles then has a zero byte, or else fits the
/// length of the file.
fn is_text(input: &Input) -> bool {
    let start = input.peek();
    let count = start.first_chunk::<HEADER_BYTES>().map(count_in);
    let is_binary = count.is_some_and(|count| {
        start[HEADER_BYTES - 1] == 0 || HEADER_BYTES as u64 + count * FACET_BYTES == input.length()
    });
    !is_binary
        && start.trim_ascii_start().first_chunk().is_some_and(|word: &[u8; 5]| word.eq_ignore_ascii_case(b"solid"))
}

fn count_in(&[.., a, b, c, d]: &[u8; HEADER_BYTES]) -> u64 {
    u32::from_le_bytes([a, b, c, d]).into()
}

fn read_binary(input: &mut Input) -> Outcome<(Geometry, Vec<String>)> {
    let stated = count_in(&input.bytes()?);
    let room = input.length().saturating_sub(HEADER_BYTES as u64) / FACET_BYTES;
    if stated > room {
        return Err(format!("the header promises {stated} triangles, and the file has room for {room}"));
    }
    // A program that writes to a pipe cannot go back to fill in the count.
    let count = if stated == 0 { room } else { stated } as usize;
    // A closed mesh has half as many vertices as triangles.
    let mut vertices = Welder::new(count / 2);
    let mut shapes = Shapes::default();
    let mut facets = Vec::new();
    let mut blocks: Vec<Block> = Vec::new();
    let mut done = 0;
    while done < count || !blocks.is_empty() {
        let mut added = Ok(());
        // The last blocks are added while the next are read.
        blocks = rayon::in_place_scope(|scope| {
            scope.spawn(|_| added = blocks.iter().try_for_each(|block| block.add_to(&mut vertices, &mut shapes)));
            read_blocks(input, done..count.min(done + BLOCK_FACETS * BLOCKS_AT_ONCE), &mut facets)
        })?;
        added?;
        done += facets.len();
    }
    let positions = vertices.into_values().into_iter().map(|position| position.to_vec3().as_dvec3());
    Ok((Geometry { positions: positions.collect(), shapes, ..Geometry::default() }, Vec::new()))
}

/// `numbers` are those of the next triangles of the file, whose bytes are left in `facets`.
fn read_blocks(input: &mut Input, numbers: Range<usize>, facets: &mut Vec<Facet>) -> Outcome<Vec<Block>> {
    facets.clear();
    while facets.len() < numbers.len() {
        facets.extend_from_slice(input.records(numbers.len() - facets.len())?);
    }
    let blocks: Vec<Block> = facets.par_chunks(BLOCK_FACETS).map(Block::of).collect();
    blocks.iter().zip(numbers.step_by(BLOCK_FACETS)).try_for_each(|(block, first)| block.check(first))?;
    Ok(blocks)
}

/// Also returns the name of each solid, which is a part.
fn read_text(input: &mut Input) -> Outcome<(Geometry, Vec<String>)> {
    let mut vertices = Welder::new((input.length() / TEXT_FACET_BYTES / 2) as usize);
    let mut shapes = Shapes::default();
    let mut names = Vec::new();
    let mut corners = Vec::new();
    let mut is_in_facet = false;
    while let Some(line) = input.line()? {
        let mut words = Words(line);
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            if is("vertex") {
                let position = DVec3::from(words.finite_numbers()?);
                corners.push(vertices.index_of((position + 0.0).to_array().map(f64::to_bits)));
            } else if is("normal") {
                words.nth(2);
            } else if is("facet") {
                is_in_facet = true;
            } else if is("endfacet") {
                if corners.len() < 3 {
                    return Err(format!("a facet has {} vertices", corners.len()));
                }
                shapes.add_face(names.len().saturating_sub(1) as u32, &corners)?;
                corners.clear();
                is_in_facet = false;
            } else if is("solid") {
                names.push(words.name());
                break;
            } else if is("endsolid") || is("end") || is("color") {
                break;
            } else if !(is("outer") || is("loop") || is("endloop")) {
                return Err(is_not(word, "a keyword of STL"));
            }
        }
    }
    if is_in_facet {
        return Err("the file ends inside a facet".into());
    }
    let positions = vertices.into_values().into_iter().map(|bits| DVec3::from(bits.map(f64::from_bits)));
    Ok((Geometry { positions: positions.collect(), shapes, ..Geometry::default() }, names))
}
