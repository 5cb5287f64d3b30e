//! Reads XML elements, with the line of the one at fault in each error.

use super::{Outcome, words::Words};
use crate::assets::codec::quoted;
use roxmltree::{Document, Node, ParsingOptions};

/// `root` is the name that the outermost element must have.
pub fn parse<'a>(text: &'a str, root: &str) -> Outcome<Document<'a>> {
    // A document type that declares no entity has nothing to expand.
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        let line_of = |offset| text[..offset].matches('\n').count() + 1;
        match error {
            roxmltree::Error::DtdDetected => {
                let line = line_of(text.find("<!ENTITY").unwrap_or(0));
                format!("line {line}: it declares an XML entity, and those are never expanded")
            }
            roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
                format!("line {}: the file ends too soon", line_of(text.trim_end().len()))
            }
            _ => format!("line {}: it is not valid XML: {error}", error.pos().row),
        }
    })?;
    let outermost = Element(document.root_element());
    if outermost.name() != root {
        return Err(outermost.mistake(format!("the outermost element has to be <{root}>")));
    }
    Ok(document)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Element<'a>(pub Node<'a, 'a>);

impl<'a> Element<'a> {
    pub fn name(self) -> &'a str {
        self.0.tag_name().name()
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.0.children().filter(Node::is_element).map(Self)
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.0.descendants().filter(Node::is_element).map(Self)
    }

    /// The children with this name.
    pub fn all(self, name: &'static str) -> impl DoubleEndedIterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn child(self, name: &'static str) -> Option<Self> {
        self.all(name).next()
    }

    pub fn required_child(self, name: &'static str) -> Outcome<Self> {
        self.child(name).ok_or_else(|| self.mistake(format!("it has no <{name}>")))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.0.attribute(name)
    }

    pub fn required(self, name: &str) -> Outcome<&'a str> {
        self.attribute(name).ok_or_else(|| self.mistake(format!("it has no `{name}`")))
    }

    pub fn text(self) -> &'a str {
        self.0.text().unwrap_or_default().trim()
    }

    /// The words of its text, which comments may interrupt.
    pub fn words(self) -> impl Iterator<Item = &'a [u8]> {
        self.0.children().filter(Node::is_text).flat_map(|text| Words(text.text().unwrap_or_default().as_bytes()))
    }

    /// Its text, as exactly `N` finite numbers.
    pub fn numbers<const N: usize>(self) -> Outcome<[f64; N]> {
        exactly(self.text()).map_err(|reason| self.mistake(reason))
    }

    /// The same of an attribute, if it has that.
    pub fn numbers_in<const N: usize>(self, name: &str) -> Outcome<Option<[f64; N]>> {
        let numbers = self.attribute(name).map(exactly).transpose();
        numbers.map_err(|reason| self.mistake(format!("in `{name}`, {reason}")))
    }

    pub fn number_in(self, name: &str) -> Outcome<Option<f64>> {
        Ok(self.numbers_in(name)?.map(|[number]| number))
    }

    pub fn count_in(self, name: &str) -> Outcome<Option<usize>> {
        let count = self.attribute(name).map(|text| text.trim().parse::<u32>().map_err(|_| text)).transpose();
        let count = count.map_err(|text| self.mistake(format!("`{name}` is {}, which is not a count", quoted(text))));
        Ok(count?.map(|count| count as usize))
    }

    /// It takes as long as reading the file up to here, so it is not for warnings.
    pub fn mistake(self, reason: impl std::fmt::Display) -> String {
        let line = self.0.document().text_pos_at(self.0.range().start).row;
        format!("line {line}: <{:.100}>: {reason}", self.name())
    }
}

fn exactly<const N: usize>(text: &str) -> Outcome<[f64; N]> {
    let mut words = Words(text.as_bytes());
    let numbers = words.finite_numbers()?;
    words.next().map_or(Ok(numbers), |_| Err(format!("there are more than {N} numbers")))
}
