//! Reads `.cube` colour look-up tables, in Adobe's form and in DaVinci Resolve's, which can have two tables.

use super::linked_file::FileContents;
use glam::Vec3;

/// What a `.cube` file holds. With both tables, the 1D one comes first and is applied first.
#[derive(PartialEq)]
pub(crate) struct Cube {
    pub curves: CubeTable,
    pub lattice: CubeTable,
    /// The rows of both tables. In the 3D table, red changes fastest.
    pub rows: Vec<Vec3>,
}

#[derive(PartialEq)]
pub(crate) struct CubeTable {
    /// The number of entries along each axis, or 0 if the file has no such table.
    pub size: u32,
    /// The inputs that the first and the last entry are for.
    pub domain: [Vec3; 2],
}

impl FileContents for Cube {
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let absent = || CubeTable { size: 0, domain: [Vec3::ZERO, Vec3::ONE] };
        let mut cube = Self { curves: absent(), lattice: absent(), rows: Vec::new() };
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        for (number, line) in (1..).zip(text.lines()) {
            cube.read_line(line).map_err(|reason| format!("line {number}: {reason}"))?;
        }
        let expected = cube.expected_rows();
        if expected == 0 {
            return Err("it has neither LUT_3D_SIZE nor LUT_1D_SIZE".into());
        }
        if cube.rows.len() < expected {
            return Err(format!("it ends after {} of its {expected} rows", cube.rows.len()));
        }
        for [min, max] in [cube.curves.domain, cube.lattice.domain] {
            let scale = (max - min).recip();
            if !scale.is_finite() || scale.min_element() <= 0.0 {
                return Err(format!("its domain, from {min} to {max}, does not rise in every channel"));
            }
        }
        Ok(cube)
    }
}

impl Cube {
    fn expected_rows(&self) -> usize {
        (self.curves.size + self.lattice.size.pow(3)) as usize
    }

    fn read_line(&mut self, line: &str) -> Result<(), String> {
        let line = line.split('#').next().unwrap_or_default().trim();
        let (keyword, values) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match keyword {
            "" => {}
            "LUT_1D_SIZE" => self.curves.size = table_size(values, 65_536)?,
            "LUT_3D_SIZE" => self.lattice.size = table_size(values, 129)?,
            "LUT_1D_INPUT_RANGE" => self.curves.domain = numbers(values)?.map(Vec3::splat),
            "LUT_3D_INPUT_RANGE" => self.lattice.domain = numbers(values)?.map(Vec3::splat),
            "DOMAIN_MIN" | "DOMAIN_MAX" => {
                let end = usize::from(keyword == "DOMAIN_MAX");
                self.curves.domain[end] = numbers(values)?.into();
                self.lattice.domain[end] = self.curves.domain[end];
            }
            "TITLE" => {}
            _ if keyword.starts_with(|first: char| first.is_ascii_uppercase()) => {
                return Err(format!("the keyword {:?} is not supported", keyword.chars().take(40).collect::<String>()));
            }
            _ => {
                let row = numbers(line)?;
                if self.rows.len() >= self.expected_rows() {
                    return Err(format!("the sizes given before it allow only {} rows", self.expected_rows()));
                }
                self.rows.push(row.into());
            }
        }
        Ok(())
    }
}

fn table_size(text: &str, max: u32) -> Result<u32, String> {
    let size = text.trim().parse().ok().filter(|size| (2..=max).contains(size));
    size.ok_or_else(|| format!("expected a size from 2 to {max}"))
}

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let finite = |word: &str| word.parse().ok().filter(|number: &f32| number.is_finite());
    let numbers: Option<Vec<f32>> = text.split_whitespace().take(N + 1).map(finite).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| format!("expected {N} finite numbers"))
}
