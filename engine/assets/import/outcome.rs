//! The result type of the importers' steps.

/// The error names the part of the file that is at fault. The entry points add the file's name.
pub type Outcome<T> = Result<T, String>;
