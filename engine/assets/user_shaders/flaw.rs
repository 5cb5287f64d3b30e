//! A mistake in a user's code, before it is given the name of its file.

pub struct Flaw {
    pub line: usize,
    pub reason: String,
}

pub type Checked<T> = Result<T, Flaw>;
