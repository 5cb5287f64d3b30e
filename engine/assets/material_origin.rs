//! Which model's material a handle is, or is a copy of. A saved scene then needs to hold only the differences.

use super::{Material, MaterialHandle, Origin};

impl MaterialHandle {
    /// A new handle with the same value, which can be changed on its own.
    ///
    /// Give a model's part a duplicate of its material to change that part alone. A saved scene then holds only the
    /// fields that differ, and the others follow the model's file.
    ///
    /// ```
    /// # use farview::{MaterialHandle, prelude::*};
    /// let paint = MaterialHandle::new(Material::diffuse(Color::RED));
    /// let worn = paint.duplicate();
    /// worn.replace(Material::clone(&worn.get()).with_roughness(0.5));
    /// assert_eq!([paint.get().roughness, worn.get().roughness], [1.0, 0.5]);
    /// ```
    #[must_use]
    pub fn duplicate(&self) -> Self {
        let first = if let Origin::Duplicate(first) = *self.origin() { first } else { self.id() };
        Self::build(None, Origin::Duplicate(first), Material::clone(&self.get()))
    }

    /// The name that the material has in its model's file, which is empty if it has none there. It is `None` for a
    /// material that is not a model's.
    pub fn name_in_model(&self) -> Option<&str> {
        if let Origin::Model(name) = self.origin() { Some(name) } else { None }
    }

    /// Whether an importer made it for a mesh that has no material in its file.
    pub(super) fn is_default_of_model(&self) -> bool {
        self.name_in_model().is_some() && self.name().is_some_and(|name| name.ends_with("#default-material"))
    }

    pub(crate) fn is_duplicate_of(&self, other: &Self) -> bool {
        matches!(*self.origin(), Origin::Duplicate(first) if first == other.id())
    }
}
