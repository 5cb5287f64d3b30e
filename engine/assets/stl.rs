//! The STL importer. It ignores the normals in the file, which are often zero or wrong, and joins equal corners.

use super::{
    Transform, UpAxis,
    import::{
        Geometry, Input, ModelBuilder, Outcome, Shapes, Welder,
        words::{Words, is_not},
    },
};
use glam::{DVec3, Vec3};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: u64 = 50;
/// About what a text file takes for a triangle.
const TEXT_FACET_BYTES: u64 = 200;
const FACETS_AT_ONCE: usize = 128;

/// The bits of a vertex's coordinates.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Position([u32; 3]);

impl Position {
    #[inline]
    fn of(bytes: &[u8; 12]) -> Self {
        // Adding zero makes -0 equal to 0 in its bits too.
        Self(bytemuck::cast::<_, [[u8; 4]; 3]>(*bytes).map(|bytes| (f32::from_le_bytes(bytes) + 0.0).to_bits()))
    }

    #[inline]
    fn to_vec3(self) -> Vec3 {
        self.0.map(f32::from_bits).into()
    }
}

impl std::hash::Hash for Position {
    /// One write is faster than those of an array.
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let [x, y, z] = self.0.map(u128::from);
        state.write_u128(x | y << 32 | z << 64);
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
    let mut corners = Vec::new();
    let mut done = 0;
    while done < count {
        let facets = input.records::<{ FACET_BYTES as usize }>((count - done).min(FACETS_AT_ONCE))?;
        corners.clear();
        corners.extend(facets.iter().flat_map(|facet| facet[12..].as_chunks().0).map(Position::of));
        if let Some(corner) = corners.iter().position(|corner| !corner.to_vec3().is_finite()) {
            return Err(format!("a vertex of triangle {}, before this byte, is not finite", done + corner / 3));
        }
        vertices.prefetch(&corners);
        for triangle in corners.as_chunks::<3>().0 {
            shapes.add_face(0, &triangle.map(|corner| vertices.index_of(corner)))?;
        }
        done += facets.len();
    }
    let positions = vertices.into_values().into_iter().map(|position| position.to_vec3().as_dvec3());
    Ok((Geometry { positions: positions.collect(), shapes, ..Geometry::default() }, Vec::new()))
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
