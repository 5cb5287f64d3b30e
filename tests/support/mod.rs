//! What the topics share: a validated renderer, small scenes, and ways to compare pictures.

mod churn;
mod devices;
mod formulas;
mod harness;
mod pictures;
mod scenes;
mod views;

pub use churn::*;
pub use farview::test_hooks::InjectFaults;
pub use formulas::*;
pub use harness::*;
pub use pictures::*;
pub use scenes::*;
pub use views::*;
