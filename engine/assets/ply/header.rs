//! The header of a PLY file, which says what the rest of it holds.

use crate::assets::{
    codec::quoted,
    import::{Input, Outcome, limits, words::Words},
};
use ply_rs_bw::{
    parser::{Parser, Reader},
    ply::{DefaultElement, ElementDef, Encoding, PropertyDef},
};

const MAX_BYTES: u64 = 1 << 20;

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The images that `comment TextureFile` lines name.
    pub textures: Vec<String>,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<PropertyDef>,
}

impl Header {
    pub fn read(input: &mut Input) -> Outcome<Self> {
        let text = read_text(input).map_err(|reason| input.locate(reason))?;
        let header =
            Parser::<DefaultElement>::new().read_header(&mut Reader::new(text.as_bytes())).map_err(|error| {
                let number = error.line().unwrap_or(1).max(1);
                let line = text.lines().nth(number - 1).unwrap_or_default();
                format!("line {number}: the header cannot have {} here", quoted(line))
            })?;
        let texture = |comment: &String| {
            let mut words = Words(comment.as_bytes());
            words.next()?.eq_ignore_ascii_case(b"TextureFile").then(|| words.name())
        };
        let element = |ElementDef { name, count, properties }| Element {
            name,
            count,
            properties: properties.into_values().collect(),
        };
        // An element without properties takes no bytes, so nothing would bound the time that reading it takes.
        let elements = header.elements.into_values().map(element).filter(|element| !element.properties.is_empty());
        Ok(Self {
            encoding: header.encoding,
            elements: elements.collect(),
            textures: header.comments.iter().filter_map(texture).collect(),
        })
    }
}

/// The lines up to `end_header`. Those without a keyword become comments, as their writers meant them to be.
fn read_text(input: &mut Input) -> Outcome<String> {
    if !input.line()?.is_some_and(|line| line.trim_ascii().eq_ignore_ascii_case(b"ply")) {
        return Err("a PLY file starts with the line `ply`".into());
    }
    let mut text = String::from("ply\n");
    loop {
        let mut words = Words(input.line()?.ok_or("the file ends before `end_header`")?);
        let line = words.name();
        let keyword = words.next().unwrap_or_default();
        let is_known = matches!(keyword, b"format" | b"element" | b"property" | b"comment" | b"end_header");
        text += if is_known { &line } else { "comment" };
        text.push('\n');
        limits::check("bytes in the header", text.len() as u64, MAX_BYTES)?;
        if keyword == b"end_header" {
            return Ok(text);
        }
    }
}
