//! Finds every field and variant that a type can be read from, by acting as the deserializer of its `Deserialize`.

use serde::de::{
    self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor,
    value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer},
};
use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

/// The fields of each struct and the variants of each enum, by the name of the Rust type.
pub type Names = BTreeMap<String, BTreeSet<String>>;

/// The names in `T` and in all that it contains.
pub fn trace<T: DeserializeOwned>() -> Names {
    let found = RefCell::new(Found::default());
    // One value has one variant of each enum, so values are made until every variant has had its turn.
    loop {
        T::deserialize(Tracer { found: &found, path: Vec::new() }).expect("the tracer must be able to make each value");
        if found.borrow().turns.values().all(|&(taken, variants)| taken >= variants) {
            return found.into_inner().names;
        }
    }
}

#[derive(Default)]
struct Found {
    names: Names,
    /// For the enum at each path, how often it has been made and how many variants it has.
    turns: BTreeMap<Vec<&'static str>, (usize, usize)>,
}

#[derive(Clone)]
struct Tracer<'a> {
    found: &'a RefCell<Found>,
    /// The fields and variants that lead to the value.
    path: Vec<&'static str>,
}

impl Tracer<'_> {
    fn record<T>(&self, names: &[&str]) {
        let type_name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        let mut found = self.found.borrow_mut();
        found.names.entry(type_name.into()).or_default().extend(names.iter().map(|&name| name.into()));
    }

    fn inside(&self, name: &'static str) -> Self {
        Self { found: self.found, path: [&self.path[..], &[name]].concat() }
    }

    /// How many items a list or a map gets: one, or none once it is inside itself.
    fn item_count(&self) -> usize {
        usize::from(self.path.split_last().is_none_or(|(field, outer)| !outer.contains(field)))
    }
}

/// Answers each of these requests with a constant.
macro_rules! constants {
    ($($($request:ident)+ => $visit:ident($($value:expr)?),)+) => {
        $(constants!(@each $visit ($($value)?) $($request)+);)+
    };
    (@each $visit:ident $arguments:tt $($request:ident)+) => {
        $(fn $request<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit $arguments
        })+
    };
}

impl<'de> Deserializer<'de> for Tracer<'_> {
    type Error = Error;

    constants! {
        deserialize_bool => visit_bool(false),
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 => visit_u64(1),
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 => visit_i64(1),
        deserialize_f32 deserialize_f64 => visit_f64(1.0),
        deserialize_str deserialize_string => visit_str("name"),
        deserialize_unit => visit_unit(),
    }

    serde::forward_to_deserialize_any!(char bytes byte_buf unit_struct identifier ignored_any);

    /// Untagged enums and flattened structs ask for this, and do not tell their names. A shader's values have none.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.path.ends_with(&["shader", "parameters"]) {
            return visitor.visit_bool(false);
        }
        Err(de::Error::custom(format!("the type of `{}` does not describe itself", self.path.join("."))))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let count = self.item_count();
        self.deserialize_tuple(count, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(std::iter::repeat_n(self, count)))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, count: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(count, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(MapDeserializer::new(std::iter::repeat_n(("name", self.clone()), self.item_count())))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.record::<V::Value>(fields);
        visitor.visit_map(MapDeserializer::new(fields.iter().map(|&field| (field, self.inside(field)))))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.record::<V::Value>(variants);
        let mut found = self.found.borrow_mut();
        let (taken, _) = found.turns.entry(self.path.clone()).or_insert((0, variants.len()));
        let variant = variants[*taken % variants.len()];
        *taken += 1;
        drop(found);
        let entry = std::iter::once((variant, self.inside(variant)));
        visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entry)))
    }
}

impl IntoDeserializer<'_, Error> for Tracer<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
