//! Finds the JSON and the binary chunk in a file.

use super::Outcome;

pub struct Container<'a> {
    pub json: &'a [u8],
    pub binary: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    /// Anything without the GLB magic is taken for JSON.
    pub fn split(bytes: &'a [u8]) -> Outcome<Self> {
        const HEADER: usize = 12;
        if !bytes.starts_with(b"glTF") {
            return Ok(Self { json: bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), binary: None });
        }
        let (version, length) = word(bytes, 4).zip(word(bytes, 8)).ok_or("the GLB header is cut short")?;
        if version != 2 {
            return Err(format!("it is GLB version {version}, and only 2 is read"));
        }
        let mut rest = bytes
            .get(HEADER..length)
            .ok_or_else(|| format!("the GLB header gives {length} bytes, but the file has {}", bytes.len()))?;

        let (b"JSON", json) = take_chunk(&mut rest).ok_or("the JSON chunk ends past the file")? else {
            return Err("the first GLB chunk is not JSON".into());
        };
        if rest.is_empty() {
            return Ok(Self { json, binary: None });
        }
        let (kind, contents) = take_chunk(&mut rest).ok_or("the binary chunk ends past the file")?;
        Ok(Self { json, binary: (kind == b"BIN\0").then_some(contents) })
    }
}

fn take_chunk<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8; 4], &'a [u8])> {
    let length = word(rest, 0)?;
    let (kind, body) = rest[4..].split_first_chunk()?;
    let (contents, after) = body.split_at_checked(length)?;
    *rest = after;
    Some((kind, contents))
}

fn word(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}
