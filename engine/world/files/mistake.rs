//! An error in a record, named by its field.

/// What is wrong with a record, before it is known where in the text that is.
pub struct Mistake {
    /// Like `entities[2].mesh.material`.
    pub field: String,
    pub reason: String,
}

impl Mistake {
    pub fn new(field: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { field: field.into(), reason: reason.into() }
    }

    /// The same, seen from the record that holds this one in its field `outer`.
    pub fn within(self, outer: &str) -> Self {
        Self { field: format!("{outer}.{}", self.field), ..self }
    }
}

pub type Checked<T = ()> = Result<T, Mistake>;
