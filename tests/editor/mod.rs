//! `farview edit`.
