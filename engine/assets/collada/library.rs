//! Finds the elements that others refer to.

use crate::assets::{
    codec::quoted,
    import::{Outcome, xml::Element},
};
use percent_encoding::percent_decode_str;
use std::collections::HashMap;

/// Elements by their kind and id. Exporters give one id to elements of different kinds.
pub struct Library<'a>(HashMap<&'a str, HashMap<&'a str, Element<'a>>>);

impl<'a> Library<'a> {
    /// The elements under `scope`. Of several with one kind and id, the first counts.
    pub fn of(scope: Element<'a>) -> Self {
        let mut kinds = HashMap::<_, HashMap<_, _>>::new();
        for element in scope.descendants() {
            if let Some(id) =
                element.attribute("id").or(element.attribute("sid").filter(|_| element.name() == "newparam"))
            {
                kinds.entry(element.name()).or_default().entry(id).or_insert(element);
            }
        }
        Self(kinds)
    }

    /// `url` is an id, with or without a `#`. A URL of another file finds nothing.
    pub fn find(&self, url: &str, kind: &str) -> Option<Element<'a>> {
        let id = url.strip_prefix('#').unwrap_or(url);
        let of_kind = self.0.get(kind)?;
        of_kind.get(id).or_else(|| of_kind.get(&*percent_decode_str(id).decode_utf8_lossy())).copied()
    }

    /// The element that an attribute of `from` names.
    pub fn required(&self, from: Element, attribute: &str, kind: &str) -> Outcome<Element<'a>> {
        let url = from.required(attribute)?;
        self.find(url, kind).ok_or_else(|| from.mistake(format!("the file has no <{kind}> {}", quoted(url))))
    }
}
