//! Reads and writes the text of one file, which holds its kind, its format version and the fields of one record.

use super::{
    Checked, Mistake,
    given_fields::GivenFields,
    outline::{self, Token},
    text::Encoding,
};
use crate::{
    Error, Result,
    assets::{
        FileDestination,
        linked_file::{Link, in_document},
        paths, read_file,
    },
    error::in_field,
};
use ron::extensions::Extensions;
use serde::{Serialize, de::DeserializeOwned};
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u64 = 2;
const KINDS: [&str; 3] = ["Scene", "Material", "Project"];
/// Optional fields whose enum has a `None` variant too, so that a bare `None` is ambiguous.
const AMBIGUOUS_NONES: [&str; 2] = ["volume.settings.tone_map", "volume.settings.anti_aliasing"];
/// Each level of `children` takes four levels of the parser. This allows the 32 that the manual promises, and their
/// components.
const RECURSION_LIMIT: usize = 160;

/// All that one kind of file holds.
pub trait Record: Serialize + DeserializeOwned {
    /// The word that the file starts with.
    const KIND: &str;

    /// Finds values that parse but are not valid.
    fn check(&self) -> Checked;
}

#[derive(Clone)]
pub struct Document {
    path: PathBuf,
    text: String,
    encoding: Encoding,
}

pub fn options() -> ron::Options {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES | Extensions::UNWRAP_VARIANT_NEWTYPES;
    ron::Options::default().with_default_extension(extensions).with_recursion_limit(RECURSION_LIMIT)
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_file(path)?;
        let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        if is_damaged {
            let (line, _) = outline::line_and_column(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
            return Err(Error::damaged(path, format!("line {line} is not {} text", encoding.name())));
        }
        Ok(Self { path: path.into(), text: text.into_owned(), encoding: Encoding::of(&bytes) })
    }

    /// A new file, which has only its kind and its version.
    pub fn empty<T: Record>(path: &Path) -> Self {
        let text = format!("{}(\n    version: {FORMAT_VERSION},\n)\n", T::KIND);
        Self { path: path.into(), text, encoding: Encoding::default() }
    }

    /// Other text for another file, in this one's encoding.
    pub fn copy(&self, path: &Path, text: String) -> Self {
        Self { path: path.into(), text, encoding: self.encoding }
    }

    /// The text before the word that gives the file's kind, and the rest.
    pub fn split<T: Record>(&self) -> Result<(&str, &str)> {
        Ok(self.text.split_at(self.header(T::KIND)?[0].start))
    }

    /// Replaces the file. After a failure, the old file is unchanged.
    pub fn write<T: Record>(&self) -> Result<()> {
        let failure = |reason: String| Error::Save { path: self.path.clone(), reason };
        // The text is parsed again first, so that a file that does not open never replaces one that does.
        if let Err(Error::Mistake { field, reason, .. }) = self.parse_with_links::<T>() {
            return Err(failure(in_field(&field) + &reason));
        }
        FileDestination::new(&self.path)?.write(&self.encoding.encode(&self.text))
    }

    /// The folder that its relative paths start from.
    pub fn folder(&self) -> PathBuf {
        paths::folder_of(&self.path)
    }

    /// Fails too if the record's settings name a file that cannot be loaded.
    pub fn parse<T: Record>(&self) -> Result<T> {
        let (record, links) = self.parse_with_links()?;
        links.into_iter().try_for_each(|link| link.loaded)?;
        Ok(record)
    }

    /// Also returns the files that the record's settings name, whether or not they could be loaded.
    pub fn parse_with_links<T: Record>(&self) -> Result<(T, Vec<Link>)> {
        self.parse_at(&self.path)
    }

    /// Parses the text as if it were that of the file at `path`.
    pub fn parse_at<T: Record>(&self, path: &Path) -> Result<(T, Vec<Link>)> {
        let (record, links) = in_document(&paths::folder_of(path), || self.deserialize());
        Ok((record?, links))
    }

    fn deserialize<T: Record>(&self) -> Result<T> {
        let mut body = self.text.clone();
        for token in self.header(T::KIND)? {
            body.replace_range(token.start..token.end(), &" ".repeat(token.text.len()));
        }
        let mut parser = ron::Deserializer::from_str_with_options(&body, &options())
            .map_err(|error| self.mistake_at(0, "", &describe(&error.code)))?;
        let record = T::deserialize(&mut parser).and_then(|record| parser.end().map(|()| record));
        let stopped_at = |offset, reason: &str| {
            let (offset, field) = outline::field_at(&self.text, offset);
            self.mistake_at(offset, &field, reason)
        };
        let record = record.map_err(|error| stopped_at(body.len() - parser.remainder().len(), &describe(&error)))?;
        let is_nan = |token: &Token| token.text.trim_start_matches(['+', '-']).starts_with("NaN");
        if let Some(token) = outline::tokens(&body).find(is_nan) {
            return Err(stopped_at(token.end(), "NaN is not a number that farview can use"));
        }
        let is_ambiguous = |field: &str| AMBIGUOUS_NONES.iter().any(|end| field.ends_with(end));
        if let Some(end) = outline::find_value(&body, "None", is_ambiguous) {
            return Err(stopped_at(end, "write `Some(None)` to turn it off, or leave it out to keep it as it is"));
        }
        record.check().map_err(|mistake| self.locate(mistake))?;
        Ok(record)
    }

    /// The format version. A file that names none is of the newest.
    pub fn version<T: Record>(&self) -> Result<u64> {
        Ok(self.header(T::KIND)?.iter().find_map(|token| token.text.parse().ok()).unwrap_or(FORMAT_VERSION))
    }

    /// The fields that it gives, of those that `is_wanted`.
    pub fn given_fields<T: Record>(&self, is_wanted: impl Fn(&str) -> bool) -> Result<GivenFields> {
        Ok(GivenFields::find(&self.text, self.version::<T>()?, is_wanted))
    }

    pub fn locate(&self, Mistake { field, reason }: Mistake) -> Error {
        self.mistake_at(outline::offset_of(&self.text, &field), &field, &reason)
    }

    fn mistake_at(&self, offset: usize, field: &str, reason: &str) -> Error {
        let (line, column) = outline::line_and_column(&self.text, offset);
        let field = format!("{field:.1000}");
        let reason = format!("{reason:.1000}");
        Error::Mistake { path: self.path.clone(), line, column, field, reason }
    }

    /// Checks the kind and the version, and returns their tokens. This runs before the parser, because a newer file may
    /// hold anything.
    fn header(&self, kind: &str) -> Result<Vec<Token<'_>>> {
        let mut depth = 0;
        let mut has_begun = false;
        let is_outermost = |token: &Token| {
            // An `#![enable(..)]` may come first.
            has_begun |= depth == 0 && !matches!(token.text, "#" | "!" | "[");
            depth += token.nesting();
            has_begun && depth <= 1
        };
        let outermost: Vec<Token> = outline::tokens(&self.text).filter(is_outermost).collect();
        let name = outermost.first().copied().unwrap_or(Token { start: 0, text: "" });
        if name.text != kind {
            let wanted = kind.to_lowercase();
            let found = format!("{:.40}", name.text);
            let reason = match name.text {
                "" => format!("it is empty, and a {wanted} file starts with `{kind}(`"),
                other if KINDS.contains(&other) => {
                    format!("it is a {} file, not a {wanted} file", other.to_lowercase())
                }
                _ => format!("a {wanted} file starts with `{kind}(`, and this one with {found:?}"),
            };
            return Err(self.mistake_at(name.start, "", &reason));
        }
        let mut header = vec![name];
        for field in outermost.windows(4).filter(|field| field[0].text == "version" && field[1].text == ":") {
            let mistake = |reason: &str| Err(self.mistake_at(field[0].start, "version", reason));
            match field[2].text.parse::<u64>() {
                Ok(version) if version > FORMAT_VERSION => {
                    return mistake(&format!("format version {version} is newer than this farview's {FORMAT_VERSION}"));
                }
                Ok(0) | Err(_) => return mistake("expected a whole number from 1 up"),
                Ok(_) if header.len() > 1 => return mistake("it is given twice"),
                Ok(_) if field[3].text == "," => header.extend(field),
                Ok(_) if field[3].text == ")" => header.extend(&field[..3]),
                Ok(_) => return mistake("expected a comma after it"),
            }
        }
        Ok(header)
    }
}

fn describe(error: &ron::Error) -> String {
    match error {
        ron::Error::ExceededRecursionLimit => "it is nested too deeply; use `id` and `parent` past 32 levels".into(),
        ron::Error::NoSuchStructField { expected, .. } => {
            format!("there is no such field; here there can be {}", expected.join(", "))
        }
        ron::Error::DuplicateStructField { .. } => "it is given twice".into(),
        ron::Error::Eof => "it ends too early: a bracket is not closed, or no line feed ends a `//` comment".into(),
        ron::Error::Message(message) => message.clone(),
        // The parser's own names for these records mean nothing to whoever wrote the file.
        ron::Error::ExpectedNamedStructLike(_) | ron::Error::ExpectedDifferentStructName { .. } => {
            "expected opening `(`".into()
        }
        other => {
            let mut sentence = other.to_string();
            sentence.get_mut(..1).map(str::make_ascii_lowercase);
            sentence
        }
    }
}
