//! An error in a record, named by its field.

/// What is wrong with a record. `Document::locate` finds its line and column.
pub struct Mistake {
    /// Like `entities[2].mesh.material`.
    pub field: String,
    pub reason: String,
}

impl Mistake {
    pub fn new(field: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { field: field.into(), reason: reason.into() }
    }

    /// Prefixes the field's path with `outer`, the field of the enclosing record.
    pub fn within(self, outer: &str) -> Self {
        Self { field: format!("{outer}.{}", self.field), ..self }
    }
}

pub type Checked<T = ()> = Result<T, Mistake>;
