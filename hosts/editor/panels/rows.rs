//! Tables that give each field of a struct its rows in the inspector.

use super::each::Each;
use egui::Ui;

pub trait Rows: Sized {
    /// The names of the fields that have rows. The structs are non-exhaustive, so only a test can tell if one is missing.
    #[cfg(test)]
    const FIELDS: &[&str];

    fn show(ui: &mut Ui, values: Each<Self>);
}

/// Implements [`Rows`]. In each line's expression, the closure's two names are the `Ui` and an [`Each`] of that field.
macro_rules! rows {
    ($kind:ty, |$ui:ident, $it:ident| { $($field:ident => $row:expr,)* }) => {
        impl Rows for $kind {
            #[cfg(test)]
            const FIELDS: &[&str] = &[$(stringify!($field)),*];

            fn show(ui: &mut Ui, mut values: Each<Self>) {
                $(
                    let $it = values.map(|value| &mut value.$field);
                    ui.push_id(stringify!($field), |$ui| $row);
                )*
            }
        }
    };
}

pub(super) use rows;
